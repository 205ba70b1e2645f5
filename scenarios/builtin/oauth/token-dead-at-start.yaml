about: A stored token that is dead when the agent starts is refreshed. Only an agent with a login command has one; any other just logs in.
advice: On a 401 while connecting, try the stored refresh token before you drop the server or ask for a login.
servers:
  calc:
    oauth:
      expire:
        - on: start
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    level: should
    why: No revision demands a refresh. The rules say what a client owes after a 401.
