about: The configured arguments reach the process unchanged, without a shell in between.
servers:
  calc:
    transport: stdio
    stdio:
      args: [two words, "it's", 'a"b', "*", "a;b", é]
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
