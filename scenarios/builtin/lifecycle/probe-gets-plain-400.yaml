about: A client whose server/discover is refused with a 400 in plain text falls back to initialize.
advice: When server/discover gets a 400 whose body is not a JSON-RPC error of 2026-07-28, fall back to initialize.
servers:
  calc:
    discover: plain
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
