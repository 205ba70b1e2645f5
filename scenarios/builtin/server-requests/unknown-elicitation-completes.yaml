about: A notice that an unknown elicitation is complete changes nothing.
advice: Look up the elicitationId of notifications/elicitation/complete, and do nothing if no request waits for it.
servers:
  calc:
    tools:
      add:
        result: "5"
        before:
          - {notify: notifications/elicitation/complete, params: {elicitationId: never-sent}}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
