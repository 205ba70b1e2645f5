about: A stream setting that is not a boolean is refused before any traffic.
advice: Require stream to be a boolean, or a string that holds one. Do not accept any truthy value.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {stream: "yes"}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
