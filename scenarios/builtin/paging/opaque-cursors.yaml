about: Cursors go back untouched, whatever they hold, be it spaces, escapes, JSON or letters outside ASCII.
servers:
  calc:
    pageSize: 1
    cursors: [" a+b/c== ", "x%20y&page=2", '{"after":"é\\<世>"}']
    tools: {sub: "1", mul: "6", div: "0", add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
