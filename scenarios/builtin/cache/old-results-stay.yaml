about: While the context window is far from full, older results are not trimmed, so each request extends the one before.
advice: Leave earlier results as they are until the window is nearly full. Each change to one loses the cache from there on.
servers:
  files:
    tools:
      read: {result: "text of ${args.path}", size: 2500}
prompt: compare the six files
model:
  - call: {tool: files/read, args: {path: "${step}.txt"}}
    repeat: 6
  - say: the files differ
expect:
  note: {holds: cache/history-stable}
