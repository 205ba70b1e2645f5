about: An answer that stopped at the token limit is continued, or reported as cut off.
advice: At the token limit, report max_tokens, or ask for the rest in a new user message. Do not send a history that ends with an assistant message.
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - {say: The sum of the two numbers is, stop: max_tokens}
  - say: exactly 5.
expect:
  holds: provider/no-prefill
varies:
  - lines: [step 3 is answered, outcome *]
    why: An agent may ask for the rest, or say that the answer was cut off.
