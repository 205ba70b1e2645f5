about: When no shortening helps, the agent gives up with an error instead of compacting for ever.
advice: Limit the compactions for one step, and end in an error once the history no longer shrinks.
servers:
  files:
    tools: {read: text of a.txt}
prompt: read a.txt
model:
  - call: files/read
  - say: it is read
    faults: [{error: overflow, always: true}]
expect:
  stop: error
  attempts: {2: {max: 12}}
