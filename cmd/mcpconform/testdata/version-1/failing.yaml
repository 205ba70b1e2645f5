version: 1
about: A tool on the second page is offered to the model and can be called.
servers:
  calc:
    pageSize: 1
    tools:
      sub: {result: "1"}
      add: {result: "5"}
prompt: add 2 and 3
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - say: 2 + 3 = 5
expect:
  stop: refusal
