about: A request for a method that the client does not know gets an error, and the call goes on.
servers:
  calc:
    tools:
      add:
        result: "5"
        before:
          - com.example/confirm
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
