about: A 401 ends the run promptly, with a failure.
prompt: say hello
model:
  - say: hello
    faults: [{status: 401, always: true}]
expect:
  stop: error
  should: {holds: retries/not-permanent}
