about: A JSON answer to a request for a stream is read by its content type, or else fails openly.
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
input: {stream: true}
wants: stream
atMost: should
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
    unstreamed: true
  - say: 2 + 3 = 5
    unstreamed: true
expect:
  stop: [end_turn, error]
varies:
  - lines: step *
    why: The providers never answer so, and an agent may take it for a broken stream.
