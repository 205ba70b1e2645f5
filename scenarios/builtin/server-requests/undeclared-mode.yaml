about: An elicitation in a mode that the client did not declare gets the error -32602.
advice: Check the mode of each elicitation against those that you declared, before your handler sees it.
servers:
  calc:
    tools:
      add:
        result: "5"
        before:
          - request: elicitation/create
            undeclared: true
            params: {mode: url, message: Sign in., url: "${site.origin}/sign-in", elicitationId: e1}
          - {request: elicitation/create, undeclared: true}
  site: {unlisted: true}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    level: should
    why: The server has no right to ask, but its tool waits for a refusal.
