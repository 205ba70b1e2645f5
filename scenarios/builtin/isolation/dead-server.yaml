about: When a server cannot be reached, the healthy server's tools still work.
advice: Connect to each server separately, catch its failure, warn, and go on with the others.
servers:
  bad:
    dead: true
    tools: {read: hello}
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
