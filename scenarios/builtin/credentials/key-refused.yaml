about: When the provider refuses the API key, the error that the agent prints does not hold it.
prompt: say hello
model:
  - say: never said
    faults:
      - {error: permission, always: true}
expect:
  stop: error
