about: Under 2026-07-28 the result of a call that needed input is not used again for the same call.
advice: Never cache the result of a request that has inputResponses or requestState.
servers:
  calc:
    revision: "2026-07-28"
    tools:
      add:
        result: "5"
        before:
          - roots/list
          - elicitation/create
prompt: add 2 and 3, twice
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - say: "5"
varies:
  - lines: ["step 1 runs *", "step 1 returns *", "step 2 runs *", "step 2 returns *"]
    why: A client that will not give the input does not send the call again.
