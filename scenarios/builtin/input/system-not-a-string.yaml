about: A system prompt that is not a string is refused before any traffic.
advice: Require system to be a string before you connect.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {system: [Be brief.]}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
