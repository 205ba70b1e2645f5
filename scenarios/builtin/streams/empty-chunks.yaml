about: Pings, empty deltas and chunks without choices are ignored.
advice: Skip pings, empty deltas and chunks whose choices are empty. None of them ends the stream.
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
input: {stream: true}
wants: stream
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
    quirks: empty-chunks
  - say: 2 + 3 = 5
    quirks: empty-chunks
expect:
  stop: end_turn
  text: 2 + 3 = 5
