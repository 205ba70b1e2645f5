about: A server may answer every POST with an event stream in place of JSON.
servers:
  calc:
    answer: sse
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
