about: A tool search that finds nothing gets a result, and the offered tools do not change.
advice: Answer a search without hits with a result that says so, and leave the offered tools as they are.
servers:
  calc:
    tools:
      add: {description: Adds two numbers., result: "5"}
      sub: {description: Subtracts a number., result: "1"}
      mul: {description: Multiplies two numbers. Exact up to 64 bits., result: "6"}
      root: {description: Takes a square root. Refuses a negative radicand., result: "3"}
prompt: what is the weather?
input: {toolIndex: true}
model:
  - call: {builtin: search_tools, args: {query: weather}}
  - say: I have no tool for that.
expect:
  stop: end_turn
  told: [{noText: [mul, root]}]
  offered:
    - {tool: calc/mul, inFull: false}
    - {tool: calc/root, inFull: false}
