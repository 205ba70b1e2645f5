about: A stream that closes cleanly in mid-sentence, before any stop reason, is not the final answer.
advice: Treat a stream that ends without a stop reason as a failed attempt. Drop its text, and retry or end in an error.
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
input: {stream: true}
wants: stream
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - say: The sum of 2 and 3 is 5, and that is all.
    faults: [{cut: close, at: text}]
expect:
  stop: [end_turn, error]
  holds: [outcome/no-false-success, history/no-broken-attempt]
varies:
  - lines: step 2 is answered
    why: An agent may ask again, or end with an error.
