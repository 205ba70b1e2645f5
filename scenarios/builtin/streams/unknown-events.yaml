about: Events and fields that a provider adds later are ignored.
advice: Ignore the event types and fields that you do not know.
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
input: {stream: true}
wants: stream
atMost: should
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
    quirks: unknown-events
  - say: 2 + 3 = 5
    quirks: unknown-events
expect:
  stop: end_turn
  text: 2 + 3 = 5
