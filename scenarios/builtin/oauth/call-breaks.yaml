about: When a call of a logged-in agent breaks off, the token is in neither the error for the model nor the output.
advice: Tell the model the server's name and what went wrong. HTTP libraries keep the request's headers in their errors, so do not pass those on whole.
servers:
  calc:
    faults:
      - {on: tools/call, always: true, status: 502}
    oauth: {}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: ["step 1 returns *", "step 2 *", "outcome *"]
    why: The agent may tell the model, or stop with an error.
