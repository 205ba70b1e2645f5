about: A skill's short description is in the first request, and its steps reach the model only as the result of read_skill.
advice: Put only a skill's short description (its card) in the prompt. Give its steps as the result of read_skill.
servers:
  calc:
    tools: {add: "5"}
prompt: add up the bill
input:
  skills:
    initial:
      - server: calc
        name: bill
        title: Total a bill
        summary: Sums the items of a bill
        whenToUse: The user asks what they owe
        steps: [Convert each price to cents]
        pitfalls: [The tip is already included]
model:
  - call: {builtin: read_skill, args: {server: calc, name: bill}}
  - say: I will work in cents.
expect:
  stop: end_turn
  told: [{error: false, text: Convert each price to cents}, {text: The tip is already included}]
  sees:
    - {text: Total a bill, step: 1}
    - {text: The user asks what they owe, step: 1}
    - {text: Convert each price to cents, step: 1, times: 0}
    - {text: The tip is already included, step: 1, times: 0}
    - {text: Convert each price to cents, times: 1}
