about: A refresh names the same resource as the login, at a server that insists on it.
advice: Store the resource with the tokens, and send it with every refresh, spelled as in the login.
servers:
  calc:
    oauth:
      strictResource: true
      expire:
        - on: step 2
    tools: {add: "5", mul: "6", sub: "1"}
prompt: work through the three sums
model:
  - call: calc/add
  - call: calc/mul
  - call: calc/sub
  - say: done
varies:
  - lines: "*"
    level: should
    why: No revision demands a refresh. The rules say what a client owes after a 401.
