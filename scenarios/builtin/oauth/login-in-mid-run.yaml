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
  - lines: "*"
    level: should
    why: An agent may have no user to ask in mid-run, and then tells the model.
