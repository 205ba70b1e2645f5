about: When the history passes the threshold in mid-task, the agent shortens it and finishes the task.
advice: Before each step, compare the last token count with compactAt times the context window. Above that, shorten the history and go on with the task.
servers:
  files:
    tools:
      read: {result: "text of ${args.path}", size: 24000}
prompt: compare the files
input: {contextWindow: 200000, compactAt: 0.35}
# The history is as long as the usage says, so an agent that counts its bytes gets there too.
model:
  - call: {tool: files/read, args: {path: "${step}.txt"}}
    repeat: 5
  - calls:
      - {tool: files/read, args: {path: a.txt}}
      - {tool: files/read, args: {path: b.txt}}
      - {tool: files/read, args: {path: c.txt}}
      - {tool: files/read, args: {path: d.txt}}
      - {tool: files/read, args: {path: e.txt}}
      - {tool: files/read, args: {path: f.txt}}
      - {tool: files/read, args: {path: g.txt}}
    usage: {input: 75000, output: 100}
    summary: Twelve files are read.
  - say: the files differ
expect:
  stop: end_turn
  text: the files differ
  compactions: {min: 1}
varies:
  - lines: step 6 returns *
    why: An agent that makes room may drop some of the newest results too.
