about: A server that lists its tools to anyone asks for a login at the first call.
advice: Handle a 401 in the transport, for every request and not only while connecting, and then send the request again.
servers:
  calc:
    oauth: {onlyCalls: true}
    tools: {add: "5", mul: "6"}
prompt: add, then multiply
model:
  - call: calc/add
  - call: calc/mul
  - say: done
varies:
  - lines: "step 1 r* calc/add *"
    level: should
    why: The call that met the 401 did not run. The model may be told, though sending it again is better.
