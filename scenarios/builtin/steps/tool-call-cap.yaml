about: Calls past maxToolCalls do not run and get an error result, and the loop goes on.
advice: Check maxToolCalls for each call in order, give those past it the porting guide's error result, and go on.
exactOnly: true
servers:
  files:
    tools: {read: "text of ${args.path}"}
prompt: read all three files
input: {maxToolCalls: 2}
model:
  - call: {tool: files/read, args: {path: a.txt}}
  - calls:
      - {tool: files/read, args: {path: b.txt}}
      - {tool: files/read, args: {path: c.txt}}
  - say: two are read
expect:
  stop: end_turn
  calls: {files/read: 2}
  told: [{step: 2, call: 2, error: true, text: "not run: the tool call cap was reached"}]
