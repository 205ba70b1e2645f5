about: When the refresh token has been revoked, the agent logs in again.
advice: On invalid_grant, drop the tokens and start a new authorization.
servers:
  calc:
    oauth:
      expire:
        - {on: step 2, revoke: true}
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
