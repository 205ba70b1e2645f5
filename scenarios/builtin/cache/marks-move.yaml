about: Over many steps with parallel results, a request never has more than four cache_control marks, and the last mark moves forward with the history.
advice: Before each request, take the cache marks off the older messages and put one on the last block. Four is the limit.
providers: [anthropic]
servers:
  files:
    tools: {read: "text of ${args.path}"}
prompt: compare the files
model:
  - calls:
      - {tool: files/read, args: {path: "a${step}.txt"}}
      - {tool: files/read, args: {path: "b${step}.txt"}}
      - {tool: files/read, args: {path: "c${step}.txt"}}
    repeat: 6
  - say: the files differ
expect:
  holds: provider/cache-marks-legal
  note: {holds: cache/breakpoint-moves}
