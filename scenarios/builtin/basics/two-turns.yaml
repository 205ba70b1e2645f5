about: The agent runs the model's tool call, gives it the result, and ends with the model's answer.
servers:
  calc:
    tools:
      add: {result: "5"}
prompt: add 2 and 3
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - say: 2 + 3 = 5
expect:
  stop: end_turn
  text: 2 + 3 = 5
  calls: {calc/add: 1}
