about: Two servers each have their own authorization server, client and token.
advice: Keep the client, the verifier and the tokens for each server, and not one set for the agent.
servers:
  calc:
    oauth: {}
    tools: {add: "5"}
  docs:
    oauth: {}
    tools: {find: found}
prompt: add, look it up, and add again
model:
  - call: calc/add
  - call: docs/find
  - call: calc/add
  - say: done
