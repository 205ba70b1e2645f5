about: When every attempt fails, the agent gives up and reports a failure.
advice: Limit the attempts, and when they are spent, end in an error.
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - say: 2 + 3 = 5
    faults: [{status: 503, always: true, retryAfter: 10ms, retryAfterAs: ms}]
expect:
  stop: error
  holds: retries/bounded
