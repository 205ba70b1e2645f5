about: A server that is given as a command is started, spoken to in lines, and shut down by closing its input.
servers:
  calc:
    transport: stdio
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
expect:
  stop: end_turn
  calls: {calc/add: 1}
