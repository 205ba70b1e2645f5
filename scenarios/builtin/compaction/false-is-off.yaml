about: Setting compact to false turns compaction off, and does not select the default.
advice: Check whether compact is false or absent, and treat false as off.
exactOnly: true
providers: [anthropic]
servers:
  files:
    tools: {read: "text of ${args.path}"}
prompt: read the file
input: {contextWindow: 100000, compact: false}
model:
  - call: {tool: files/read, args: {path: a.txt}}
    usage: {input: 95000, output: 20}
    summary: The file is read.
  - say: it is short
expect:
  compactions: 0
