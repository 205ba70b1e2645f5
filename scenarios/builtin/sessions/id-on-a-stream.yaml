about: The session id is taken from an answer to initialize that is an event stream.
servers:
  calc:
    answer: sse
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
