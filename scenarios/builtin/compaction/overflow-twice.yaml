about: An agent that recovered from one "prompt too long" error recovers from a later one too.
advice: Clear the flag that says that you have already shortened the history once a step succeeds.
servers:
  files:
    tools: {read: "text of ${args.path}"}
prompt: compare the six files
model:
  - call: {tool: files/read, args: {path: "${step}.txt"}}
    repeat: 3
  - call: {tool: files/read, args: {path: 4.txt}}
    faults: [{error: overflow}]
  - call: {tool: files/read, args: {path: "${step}.txt"}}
    repeat: 2
  - say: the files differ
    faults: [{error: overflow}]
expect:
  should: {stop: end_turn, holds: compaction/recovers-from-overflow}
