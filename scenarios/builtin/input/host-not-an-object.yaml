about: A host that is no object is refused before any traffic.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {host: []}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
