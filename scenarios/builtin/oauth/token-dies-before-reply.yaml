about: When the token dies during a call, the client's reply to the server's ping is sent again with a new one.
advice: Send replies through the same code as requests, so that a 401 leads to a refresh for them too.
servers:
  calc:
    oauth:
      expire:
        - after: 1
    tools:
      add: {result: "5", before: [ping]}
prompt: add 2 and 3
input: {requestTimeoutMs: 5000}
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    level: should
    why: No revision demands a refresh. The rules say what a client owes after a 401.
