about: After a refresh that got 503, the refresh token is kept and used again.
advice: Delete tokens only on invalid_grant. After a 5xx, try the refresh again, then or at the next call.
servers:
  calc:
    oauth:
      expire:
        - on: step 2
      faults:
        - {on: refresh, status: 503}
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
