about: After a 404 for its session the client starts a new one, in which the next call works.
advice: Renew the session in the transport, so that it works for every call. The call that got the 404 did not run, so it may be sent again in the new session.
servers:
  calc:
    tools: {add: "5", mul: "6"}
    faults:
      - {on: tools/call, expire: before}
prompt: add, then multiply
model:
  - call: calc/add
  - call: calc/mul
  - say: done
varies:
  - lines: "step 1 r* calc/add *"
    why: The call that met the 404 did not run. It may be sent again, or the model may be told.
