about: With toolIndex, pinned tools and those of a small server or one in the mode native are offered with their whole schemas. A card (a short description) from the run input replaces the server's description.
advice: Offer whole schemas for pinned tools, and for the tools of a small server or one in the mode native. Where toolIndex gives a card for a tool, use it in place of the server's description.
servers:
  calc:
    tools:
      add: {description: Adds two numbers., result: "5"}
      sub: {description: Subtracts a number., result: "1"}
      mul: {description: Multiplies two numbers. Exact up to 64 bits., result: "6"}
      root: {description: Takes a square root. Refuses a negative radicand., result: "3"}
  small:
    tools: {one: "1", two: "2", three: "3"}
  plain:
    filler: 3
    tools: {last: "4"}
prompt: multiply 2 by 3
input:
  toolIndex:
    calc:
      pinned: [mul]
      cards: {root: {title: Radical, summary: Undoes a square, keywords: [sqrt]}}
    small: {mode: indexed}
    plain: {mode: native}
model:
  - call: {tool: calc/mul, args: {a: 2, b: 3}}
  - say: It is 6.
expect:
  stop: end_turn
  sees: [Radical, Undoes a square, sqrt]
  offered:
    - {tool: calc/mul, step: 1, inFull: true}
    - {tool: calc/add, step: 1, inFull: false}
    - {tool: small/three, step: 1, inFull: true}
    - {tool: plain/last, step: 1, inFull: true}
