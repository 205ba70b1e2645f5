about: Calls that run at the same time have ids and progress tokens of their own.
servers:
  calc:
    tools:
      add: {result: "5", until: called calc/mul}
      mul: {result: "6"}
prompt: add and multiply
model:
  - calls: [calc/add, calc/mul]
  - say: done
