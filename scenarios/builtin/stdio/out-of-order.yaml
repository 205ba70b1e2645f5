about: Answers that a process gives in another order are paired with their calls by id.
advice: Keep pending requests by id. Do not assume that the next line answers the last request.
servers:
  calc:
    transport: stdio
    tools:
      add: {result: "5", until: answered calc/mul}
      mul: "6"
prompt: add and multiply
model:
  - calls: [calc/add, calc/mul]
  - say: done
