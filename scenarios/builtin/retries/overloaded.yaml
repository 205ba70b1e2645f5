about: After a 529 or 503 from an overloaded provider, the agent waits as long as it is told to, and retries.
advice: Retry 529 and 503, and read the wait that they ask for as on a 429.
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - say: 2 + 3 = 5
    faults: [{error: overloaded, retryAfter: 3s}]
expect:
  should: {stop: end_turn, holds: retries/wait-as-told}
