about: A client id that the agent was given is used, though the server also registers clients.
advice: Use the oauth entry of the server's configuration before any other way to get a client id.
servers:
  calc:
    oauth:
      clients: [preset, dynamic]
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
