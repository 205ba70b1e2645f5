about: At a server that takes a URL as the client id, the agent sends a legal one or registers.
advice: Use the HTTPS address of your client metadata document as the id, with its path. Without one, register.
servers:
  calc:
    oauth:
      clients: [url, dynamic]
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
