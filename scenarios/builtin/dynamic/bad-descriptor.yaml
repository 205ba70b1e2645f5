about: A connect with a bad name or descriptor, a command among them, is an error result.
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
