about: Each step has its own retries, so single failures that are spread over a run do not add up and end it.
advice: Keep the count of attempts within one request, and start it at zero for each step.
servers:
  files:
    tools: {read: "text of ${args.path}"}
prompt: compare the files
model:
  - call: {tool: files/read, args: {path: "${step}.txt"}}
    faults: [{status: 503, retryAfter: 10ms, retryAfterAs: ms}]
    repeat: 4
  - say: the files differ
expect:
  should: {stop: end_turn}
