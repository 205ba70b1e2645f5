about: An entry of tool_calls with no index, id, name or arguments, as from some compatible servers, is not treated as a call.
advice: Skip a fragment that carries nothing, before you open a call for it.
providers: [openai]
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
input: {stream: true}
wants: stream
atMost: should
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
    quirks: hollow-fragment
  - say: 2 + 3 = 5
    quirks: hollow-fragment
expect:
  stop: end_turn
  text: 2 + 3 = 5
  calls: {calc/add: 1}
