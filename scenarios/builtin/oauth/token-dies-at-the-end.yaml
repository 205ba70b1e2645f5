about: A 401 for the DELETE that ends the session does not turn a finished run into a failure.
advice: Ignore the answer to the DELETE. It is not worth a login.
servers:
  calc:
    oauth:
      expire:
        - on: step 2
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
