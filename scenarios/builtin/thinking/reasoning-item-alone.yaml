about: When the token limit ends an answer right after a reasoning item, that item is not sent back alone.
advice: Drop a reasoning item that no message or call follows before you send the history.
providers: [openai-responses]
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
input: {model: gpt-5}
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - {think: Let me check that once more, stop: max_tokens}
  - say: 2 + 3 = 5
expect:
  holds: provider/reasoning-items-paired
varies:
  - lines: [step 3 is answered, outcome *]
    why: An agent may ask for the rest, or say that the answer was cut off.
