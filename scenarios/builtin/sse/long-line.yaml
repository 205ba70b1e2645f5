about: A data line of more than 64 KiB is read whole.
servers:
  calc:
    answer: sse
    tools:
      add:
        result: "5"
        size: 70000
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
