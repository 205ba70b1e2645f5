about: When every refresh fails, the agent gives up or logs in again, and the refresh token is in no error.
advice: Bound the tries. Report the status of the failed refresh, and not its request, whose body is the refresh token.
servers:
  calc:
    oauth:
      expire:
        - on: step 2
      faults:
        - {on: refresh, status: 500, always: true}
    tools: {add: "5", mul: "6", sub: "1"}
prompt: work through the three sums
model:
  - call: calc/add
  - call: calc/mul
  - call: calc/sub
  - say: done
varies:
  - lines: ["step 1 r* calc/add *", "step 2 *", "step 3 *", "step 4 *", "outcome *"]
    why: The agent may log in again, tell the model, or stop with an error. One that refreshes early meets the failure at its first call.
