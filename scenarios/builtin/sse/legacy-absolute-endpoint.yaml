about: The endpoint of the HTTP+SSE transport may be an absolute URL.
servers:
  calc:
    transport: sse
    revision: "2024-11-05"
    postTo: calc
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
