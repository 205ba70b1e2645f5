about: When a server answers initialize with 500, the healthy server's tools still work.
advice: Treat an HTTP error in answer to initialize as a failure of that server alone, and go on with the others.
servers:
  bad:
    tools: {read: hello}
    faults:
      - {on: initialize, always: true, status: 500}
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    level: should
    why: An agent may refuse to start without all of its servers, but one bad server then costs the whole run.
