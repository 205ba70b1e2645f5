about: The calls and results of one step do not leak into the next.
advice: Start each step with new lists of calls and results.
servers:
  files:
    tools: {read: "text of ${args.path}"}
prompt: read four files
model:
  - calls:
      - {tool: files/read, args: {path: "a${step}.txt"}}
      - {tool: files/read, args: {path: "b${step}.txt"}}
    repeat: 2
  - say: Read.
