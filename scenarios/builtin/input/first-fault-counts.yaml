about: Of several mistakes in a run input, the first in the porting guide's order of fields is reported.
advice: Check the fields in the order of the porting guide, not in that of the input, and report the first mistake.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {stream: 1, maxSteps: 0, compact: auto}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
