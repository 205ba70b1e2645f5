about: When three calls meet the same dead token, one refresh serves them all, and each runs once.
advice: Refresh under a lock, and only if the refused token is still the current one. The other calls wait, and take the new token.
servers:
  calc:
    oauth:
      expire:
        - {on: step 2, race: 3}
    tools: {add: "5", sub: "1", mul: "6", div: "0", pow: "8"}
prompt: work through the five sums
model:
  - call: calc/add
  - calls: [calc/sub, calc/mul, calc/div]
  - call: calc/pow
  - say: done
varies:
  - lines: "*"
    level: should
    why: No revision demands a refresh. The rules say what a client owes after a 401.
