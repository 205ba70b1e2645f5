about: A temporary error on the request for a summary does not end the run.
advice: Send the request for a summary through the same retry loop as a step.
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
    summary:
      text: Both files are read.
      faults: [{status: 503, retryAfter: 10ms, retryAfterAs: ms}]
  - say: the files differ
expect:
  should: {stop: end_turn}
