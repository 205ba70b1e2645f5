about: When the token dies between two calls, the agent gets a new one, and each call runs once in the same session.
advice: On a 401, refresh and send the request once more. The session is still good.
servers:
  calc:
    oauth:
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
