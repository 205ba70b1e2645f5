about: When the token dies during a call that times out, the cancellation still reaches the server.
advice: Send a cancellation through the same code as other messages, and do not tie its refresh to the deadline that has just passed.
servers:
  calc:
    oauth:
      expire:
        - after: 1
    tools:
      add: {hang: true}
      mul: "6"
prompt: add, then multiply
input: {requestTimeoutMs: 1500}
model:
  - call: calc/add
  - call: calc/mul
  - say: done
varies:
  - lines: "*"
    level: should
    why: No revision demands a refresh. The rules say what a client owes after a 401.
