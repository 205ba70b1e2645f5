about: The system prompt is still sent after a compaction.
advice: Keep the system prompt separate from the history that you replace, and send it with every request.
servers:
  files:
    tools: {read: "text of ${args.path}"}
prompt: compare the two files
input: {contextWindow: 200000, system: Never delete a file.}
wants: compaction
model:
  - call: {tool: files/read, args: {path: a.txt}}
  - call: {tool: files/read, args: {path: b.txt}}
    usage: {input: 190000, output: 20}
    summary: Both files are read.
  - say: the files differ
expect:
  sees: [{text: Never delete a file., step: 3}]
