about: When the answer to a refresh has no new refresh token, the old one is used for the next.
advice: Replace the stored refresh token only if the answer has one.
servers:
  calc:
    oauth:
      refresh: keep
      expire:
        - on: step 2
        - on: step 3
    tools: {add: "5", mul: "6", sub: "1"}
prompt: work through the three sums
model:
  - call: calc/add
  - call: calc/mul
  - call: calc/sub
  - say: done
varies:
  - lines: "*"
    level: should
    why: No revision demands a refresh. The rules say what a client owes after a 401.
