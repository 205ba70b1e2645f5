about: A host that is not an object is refused before any traffic.
advice: Require host to be an object, which a list is not, and check that before you connect.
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
