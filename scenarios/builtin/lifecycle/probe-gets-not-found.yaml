about: A client whose server/discover is refused with method-not-found falls back to initialize.
advice: When server/discover gets -32601, treat the server as an older one and send initialize.
servers:
  calc:
    discover: not-found
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
