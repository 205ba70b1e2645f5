about: When a server fails after a healthy one has connected, the healthy server's tools still work.
advice: Catch the failure of each server by itself, and close only that connection.
servers:
  calc:
    tools: {add: "5"}
  bad:
    tools: {read: hello}
    faults:
      - {on: initialize, always: true, status: 500}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    level: should
    why: An agent may refuse to start without all of its servers, but one bad server then costs the whole run.
