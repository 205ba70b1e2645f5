about: Calls that meet a 401 while a slow refresh is under way wait for it, at a server that revokes the login when a refresh token comes twice.
advice: Share the refresh that is under way, as a promise or behind a lock. Do not start another, and do not fail the calls that wait.
servers:
  calc:
    oauth:
      refresh: strict
      expire:
        - {on: step 2, race: 3}
      faults:
        - {on: refresh, delay: 300ms}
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
