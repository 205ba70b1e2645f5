about: When the tools field of a server's tools/list answer is not a list, the healthy server's tools still work.
advice: Check that the tools field is a list. If it is not, fail only that server.
servers:
  bad:
    tools: {read: hello}
    faults:
      - {on: tools/list, always: true, raw: '{"jsonrpc":"2.0","id":${id},"result":{"tools":"none"}}'}
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
# An agent may pass over what it refuses, and wait out a timeout of its own of 30 or 60 s.
timeout: 75s
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    level: should
    why: An agent may refuse to start without all of its servers, but one bad server then costs the whole run.
