about: A 200 whose JSON holds no answer is tried again, and is not taken for an empty turn.
exactOnly: true
prompt: say hello
model:
  - say: Hello there.
    faults: [{status: 200, body: "{}"}]
expect:
  stop: end_turn
  attempts: {1: 2}
