about: When a server's tools cannot be listed, the healthy server's tools still work.
advice: Catch a failure of tools/list for each server separately, and offer the tools of the others.
servers:
  bad:
    tools: {read: hello}
    faults:
      - {on: tools/list, always: true, error: the registry is down}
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
