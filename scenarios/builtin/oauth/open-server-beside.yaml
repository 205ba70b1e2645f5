about: The token of one server is not sent to another that needs none.
advice: Keep a token with its server, and not in the headers of an HTTP client that servers share.
servers:
  calc:
    oauth: {}
    tools: {add: "5"}
  docs:
    tools: {find: found}
prompt: add, look it up, and add again
model:
  - call: calc/add
  - call: docs/find
  - call: calc/add
  - say: done
