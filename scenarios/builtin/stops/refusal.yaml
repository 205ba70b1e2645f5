about: When the model refuses and gives no content, the run reports it, and the agent does not ask again and again.
advice: Report a refusal as such. Its empty content is not a reason to keep asking.
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - {stop: refusal, repeat: 8}
expect:
  should: {steps: {max: 5}}
varies:
  - lines: [step * is answered, outcome *]
    why: An agent may try again, and may report a refusal as an error.
