about: The agent exits when it has its answer, though the server keeps a GET stream open.
advice: When the answer has come, abort the GET stream and close the client. Do not wait for the server to end it.
ownProcess: true
servers:
  calc:
    listChanged: true
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - say: 2 + 3 = 5
expect:
  stop: end_turn
