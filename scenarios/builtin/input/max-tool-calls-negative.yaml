about: A negative maxToolCalls is refused before any traffic.
advice: Refuse a maxToolCalls below 0 before you connect. Do not treat it as no limit.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {maxToolCalls: -1}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
