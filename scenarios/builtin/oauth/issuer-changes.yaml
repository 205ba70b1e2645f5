about: When the server moves to another authorization server, the agent registers there, and sends it nothing of the old one.
advice: After a 401, read the resource metadata again. Store clients and tokens by issuer.
servers:
  calc:
    oauth:
      expire:
        - {on: step 2, move: true}
    tools: {add: "5", mul: "6", sub: "1"}
prompt: work through the three sums
model:
  - call: calc/add
  - call: calc/mul
  - call: calc/sub
  - say: done
varies:
  - lines: "*"
    why: Before 2026-07-28 a client need not follow the move, and after it an agent may have no user to ask. The rules judge what it sends.
