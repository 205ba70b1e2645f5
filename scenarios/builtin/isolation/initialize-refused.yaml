about: When a server answers initialize with a JSON-RPC error, the healthy server's tools still work.
advice: Check the answer to initialize for an error before you read its result, and go on without that server.
servers:
  bad:
    tools: {read: hello}
    faults:
      - {on: initialize, always: true, error: {code: -32600, message: nope}}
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
