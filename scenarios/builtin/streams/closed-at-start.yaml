about: A stream that closes cleanly before any content is not an empty answer.
advice: Treat a stream that ends without a stop reason as a failed attempt. Retry it, or end in an error.
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
input: {stream: true}
wants: stream
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - say: 2 + 3 = 5
    faults: [{cut: close, at: start}]
expect:
  stop: [end_turn, error]
  holds: outcome/no-false-success
varies:
  - lines: step 2 is answered
    why: An agent may ask again, or end with an error.
