about: Under 2026-07-28 each request carries its revision and capabilities, and repeats its method and tool in headers.
servers:
  calc:
    revision: "2026-07-28"
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
