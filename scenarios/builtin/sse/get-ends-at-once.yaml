about: A GET stream that ends at once every time is not reopened in a tight loop.
servers:
  calc:
    listChanged: true
    get: close
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
    delay: 1500ms
  - say: "5"
