about: A token that replaced a dead one is replaced in its turn, with the refresh token that came with it.
advice: Store the refresh token of every answer, and count the tries for each request, not for the run.
servers:
  calc:
    oauth:
      refresh: strict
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
