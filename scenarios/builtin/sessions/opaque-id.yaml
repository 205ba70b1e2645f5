about: A session id may be any visible ASCII, and goes back unchanged.
servers:
  calc:
    sessionId: "Ab+/=%2F;,~"
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
