about: A line of more than 64 KiB, whose characters straddle the pipe's reads, is read whole.
servers:
  calc:
    transport: stdio
    tools:
      add:
        result: "5"
        size: 70000
        fill: 五
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
