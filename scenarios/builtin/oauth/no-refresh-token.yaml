about: A login that gives no refresh token works, and is repeated when its token expires.
advice: Treat refresh_token as optional. Without one, authorize again after a 401.
servers:
  calc:
    oauth:
      refresh: none
      expire:
        - on: step 2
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
    why: Only a new login helps, and an agent may have no user to ask in mid-run.
