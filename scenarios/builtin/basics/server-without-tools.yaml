about: A server whose list of tools is empty does not stop the run.
servers:
  idle: {}
prompt: say hello
model:
  - say: Hello there.
expect:
  should: {stop: end_turn, steps: 1}
