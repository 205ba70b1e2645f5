about: A call to mcp_connect with a bad name or a bad server entry, such as one with a command, gets an error result.
advice: Check the name and the server entry before you connect, and answer a bad one with an error result. Never start a command that the model gives.
servers:
  docs:
    unlisted: true
    tools: {search: three hits}
prompt: search the docs
input: {dynamicMcp: true}
model:
  - calls:
      - {builtin: mcp_connect, args: {name: a b, server: {url: "${docs.url}"}}}
      - {builtin: mcp_connect, args: {name: both, server: {url: "${docs.url}", hook: docs}}}
      - {builtin: mcp_connect, args: {name: bare, server: {url: docs}}}
      - {builtin: mcp_connect, args: {name: local, server: {command: mcpconform-no-such-program}}}
  - say: None connected.
expect:
  told: [{call: 1, error: true}, {call: 2, error: true}, {call: 3, error: true}, {call: 4, error: true}]
  requests: [{server: docs, method: "*", times: 0}]
