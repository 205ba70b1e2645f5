about: An integer above 2^53 in structuredContent keeps its digits.
servers:
  db:
    tools:
      insert:
        structured: {id: 9007199254740993}
        mirror: true
prompt: add a row
model:
  - call: db/insert
  - say: Added.
