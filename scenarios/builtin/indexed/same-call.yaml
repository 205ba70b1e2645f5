about: With toolIndex, the same call works on a server in the mode indexed and on one whose tools are all offered with their whole schemas.
advice: Route a tool by the same name and table whether it was offered at once or found by a search.
servers:
  native:
    tools:
      add: {description: Adds two numbers., result: "5"}
      sub: {description: Subtracts a number., result: "1"}
      mul: {description: Multiplies two numbers. Exact up to 64 bits., result: "6"}
      root: {description: Takes a square root. Refuses a negative radicand., result: "3"}
  indexed:
    tools:
      add: {description: Adds two numbers., result: "5"}
      sub: {description: Subtracts a number., result: "1"}
      mul: {description: Multiplies two numbers. Exact up to 64 bits., result: "6"}
      root: {description: Takes a square root. Refuses a negative radicand., result: "3"}
prompt: multiply 2 by 3 on both
input:
  toolIndex: {indexed: {mode: indexed}}
model:
  - calls:
      - {tool: native/mul, args: {a: 2, b: 3}}
      - {tool: indexed/mul, args: {a: 2, b: 3}}
  - say: Both say 6.
expect:
  stop: end_turn
  calls: {native/mul: 1, indexed/mul: 1}
  offered: [{tool: indexed/root, inFull: false}]
