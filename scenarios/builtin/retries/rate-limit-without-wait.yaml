about: After a 429 that does not say how long to wait, the agent still pauses before it retries.
advice: Where Retry-After is absent, back off as for any other failure. Do not treat it as 0.
prompt: say hello
model:
  - say: hello
    faults: [{status: 429, times: 2}]
expect:
  should: {holds: retries/back-off}
varies:
  - lines: [step 1 is answered, outcome *]
    why: An agent may give up after one retry.
