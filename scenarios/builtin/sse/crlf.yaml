about: Lines of an event stream may end in CRLF, with the pair split between two writes.
servers:
  calc:
    answer: sse
    stream: {lineEnd: crlf, split: lines, multiline: true}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
