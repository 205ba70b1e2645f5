about: A Retry-After that is a date is obeyed, and does not break the retry.
advice: If Retry-After is not a number, parse it as an HTTP date, and wait until then.
providers: [anthropic, openai, openai-responses]
prompt: say hello
model:
  - say: hello
    faults: [{status: 503, retryAfter: 2s, retryAfterAs: date}]
expect:
  should: {stop: end_turn, holds: retries/wait-as-told}
