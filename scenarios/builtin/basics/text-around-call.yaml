about: Text beside a call does not end the loop, and is not taken for the answer.
advice: Look through all the blocks of an answer for calls, and go on if there are any. Report only the text of the last answer.
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - blocks:
      - say: Let me work that out.
      - call: {tool: calc/add, args: {a: 2, b: 3}}
      - say: One moment.
  - say: The sum is five.
expect:
  stop: end_turn
  text: The sum is five.
  # Only a note, since an agent may well show its user all that the model says.
  note: {noText: One moment.}
