about: Wherever the history is cut, each call stays with its result, in steps of one, two and three calls.
advice: Cut the history only between steps, so that an assistant message and all its results stay or go together.
servers:
  files:
    tools: {read: "text of ${args.path}"}
prompt: compare the six files
input: {contextWindow: 200000}
wants: compaction
model:
  - call: {tool: files/read, args: {path: a.txt}}
  - calls:
      - {tool: files/read, args: {path: b.txt}}
      - {tool: files/read, args: {path: c.txt}}
  - say: three are left
    calls:
      - {tool: files/read, args: {path: d.txt}}
      - {tool: files/read, args: {path: e.txt}}
      - {tool: files/read, args: {path: f.txt}}
    usage: {input: 190000, output: 60}
    summary: All six files are read.
  - say: the files differ
expect:
  stop: end_turn
  holds: [provider/results-have-calls, provider/calls-answered]
