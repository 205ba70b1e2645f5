about: A summary is kept even if the model leaves out the tags that it was asked for.
advice: If the tags that you asked for are missing, use the whole text as the summary.
servers:
  files:
    tools: {read: "text of ${args.path}"}
prompt: compare the two files
input: {contextWindow: 200000}
wants: compaction
model:
  - call: {tool: files/read, args: {path: a.txt}}
  - call: {tool: files/read, args: {path: b.txt}}
    usage: {input: 190000, output: 20}
    summary: {text: Both files are read., bare: true}
  - say: the files differ
expect:
  holds: compaction/keeps-summary
