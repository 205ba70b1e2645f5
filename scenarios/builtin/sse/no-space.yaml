about: The space after a field's colon is optional.
servers:
  calc:
    answer: sse
    stream: {noSpace: true}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
