about: An elicitation without a mode is answered like one whose mode is "form".
advice: Treat a missing mode as form.
servers:
  calc:
    tools:
      add:
        result: "5"
        before:
          - request: elicitation/create
            params: {message: Name the unit., requestedSchema: {type: object, properties: {unit: {type: string}}}}
          - request: elicitation/create
            params: {mode: form, message: Name the unit., requestedSchema: {type: object, properties: {unit: {type: string}}}}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
