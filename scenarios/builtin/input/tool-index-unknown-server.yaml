about: A toolIndex that names a server which is not in mcp is refused before any traffic.
advice: Check each key of toolIndex against the names in mcp before you connect.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {toolIndex: {docs: {}}}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
