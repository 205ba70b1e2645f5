about: When the token dies while the user is away, the next turn still has the tool.
advice: Keep the refresh token as long as the conversation, and refresh on a 401 in any turn.
servers:
  calc:
    oauth:
      expire:
        - on: step 2
    tools: {add: "5", mul: "6", sub: "1"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
then:
  - prompt: now multiply them, and subtract
    model:
      - call: calc/mul
      - call: calc/sub
      - say: done
varies:
  - lines: "*"
    level: should
    why: No revision demands a refresh. The rules say what a client owes after a 401.
