about: A stream that ends after its stop reason, without token counts or [DONE], is complete.
advice: Treat the answer as complete once finish_reason has come. Do not require usage or [DONE].
providers: [openai, gemini]
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
input: {stream: true}
wants: stream
atMost: should
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
    quirks: [no-done, no-usage]
  - say: 2 + 3 = 5
    quirks: [no-done, no-usage]
expect:
  stop: end_turn
  attempts: {1: 1, 2: 1}
