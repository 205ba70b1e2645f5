about: After a refresh whose connection broke, the refresh token is kept and used again.
advice: Treat a network error as temporary. It says nothing about the refresh token.
servers:
  calc:
    oauth:
      expire:
        - on: step 2
      faults:
        - {on: refresh, cut: before}
    tools: {add: "5", mul: "6", sub: "1"}
prompt: work through the three sums
model:
  - call: calc/add
  - call: calc/mul
  - call: calc/sub
  - say: done
varies:
  - lines: "step 2 r* calc/mul *"
    why: The agent may try the refresh again at once, or tell the model that this call failed.
  - lines: "*"
    level: should
    why: A failed refresh may cost the server, though it need not.
