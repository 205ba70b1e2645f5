about: A tool that has only a short description at first is offered with its whole schema after a search, and can be called.
advice: Remember the tools that a search found, and offer those, and no others, with their whole schemas from the next step on.
servers:
  calc:
    tools:
      add: {description: Adds two numbers., result: "5"}
      sub: {description: Subtracts a number., result: "1"}
      mul: {description: Multiplies two numbers. Exact up to 64 bits., result: "6"}
      root: {description: Takes a square root. Refuses a negative radicand., result: "3"}
prompt: what is the square root of 9?
input: {toolIndex: true}
model:
  - call: {builtin: search_tools, args: {query: radicand}} # a word of the description that the card lacks
  - call: {tool: calc/root, args: {x: 9}}
  - say: It is 3.
expect:
  stop: end_turn
  calls: {calc/root: 1}
  sees: [{text: Takes a square root, step: 1}]
  told: [{text: root}]
  offered:
    - {tool: calc/add, step: 1, inFull: true}
    - {tool: calc/sub, step: 1, inFull: true}
    - {tool: calc/root, step: 1, inFull: false}
    - {tool: calc/root, inFull: true}
    - {tool: calc/mul, inFull: false}
