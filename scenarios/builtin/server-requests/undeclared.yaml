about: A request for sampling, roots or elicitation gets a refusal from a client that did not declare it.
advice: Answer a request that you do not serve with the error -32601. Do not leave it unanswered, and declare what you do serve.
servers:
  calc:
    tools:
      add:
        result: "5"
        before:
          - {request: sampling/createMessage, undeclared: true}
          - {request: roots/list, undeclared: true}
          - {request: elicitation/create, undeclared: true}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
atMost: should
varies:
  - lines: "*"
    level: should
    why: The server has no right to ask, but its tool waits for a refusal.
