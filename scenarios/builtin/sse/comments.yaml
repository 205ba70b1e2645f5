about: Comment lines between events are ignored.
servers:
  calc:
    answer: sse
    stream: {comments: true}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
