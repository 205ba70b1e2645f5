about: The data lines of one event are joined into one message.
servers:
  calc:
    answer: sse
    stream: {multiline: true}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
