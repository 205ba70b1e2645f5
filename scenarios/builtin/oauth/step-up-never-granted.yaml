about: When a scope is never granted, the agent stops asking, tells the model, and goes on with the other tools.
advice: Count the authorizations for each request. After three at most, give the model an error result.
servers:
  calc:
    oauth:
      scopes: [read]
      toolScopes: {save: [write]}
      withhold: [write]
    tools: {add: "5", save: saved}
prompt: add, save the sum, and add again
model:
  - call: calc/add
  - call: calc/save
  - call: calc/add
  - say: done
varies:
  - lines: ["step 2 returns *", "step 3 *", "step 4 *", "outcome *"]
    level: should
    why: One tool that is forbidden need not end the run.
