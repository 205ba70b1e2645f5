about: A server with both a URL and a command is refused before any traffic.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {mcp: [{name: a, url: "${calc.url}", command: mcpconform-no-such-program}]}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
