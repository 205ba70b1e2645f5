about: When the provider's error does not say how long to wait, the agent still pauses before it retries.
advice: When no Retry-After comes, pause before each retry, and lengthen the pause each time.
prompt: say hello
model:
  - say: hello
    faults: [{status: 500, times: 2}]
expect:
  should: {holds: retries/back-off}
varies:
  - lines: [step 1 is answered, outcome *]
    why: An agent may give up after one retry.
