about: A 400 that is not about the prompt's length ends the run with a failure, and the history is neither resent nor compacted for it.
advice: Do not retry a 400. Decide that the prompt was too long only by the error's code or the provider's own phrase, not by a word such as "tokens".
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - say: 2 + 3 = 5
    faults: [{status: 400, always: true, message: "max_tokens: 429500 is not a valid value"}]
expect:
  stop: error
  should: {holds: retries/not-permanent, compactions: 0}
