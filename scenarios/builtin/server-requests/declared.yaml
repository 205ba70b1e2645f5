about: A client serves the requests whose capabilities it declared.
servers:
  calc:
    tools:
      add:
        result: "5"
        before:
          - roots/list
          - sampling/createMessage
          - elicitation/create
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
