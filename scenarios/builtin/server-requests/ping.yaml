about: A ping on the stream of a running call gets an empty result.
servers:
  calc:
    tools:
      add:
        result: "5"
        before:
          - ping
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
