about: A server whose list of tools is empty does not stop the run.
advice: Treat an empty list of tools as an ordinary answer, and go on to the model.
servers:
  idle: {}
prompt: say hello
model:
  - say: Hello there.
expect:
  should: {stop: end_turn, steps: 1}
