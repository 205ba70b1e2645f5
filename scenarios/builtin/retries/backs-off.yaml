about: Retries that are given no wait make a pause of their own.
prompt: say hello
model:
  - say: hello
    faults: [{status: 500, times: 2}]
expect:
  should: {holds: retries/back-off}
varies:
  - lines: [step 1 is answered, outcome *]
    why: An agent may give up after one retry.
