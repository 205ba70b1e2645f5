version: 1
about: A call that needs input may start over when its connection breaks.
servers:
  files:
    revision: "2026-07-28"
    tools:
      Lookup: {before: [{request: roots/list, undeclared: true}]}
    faults: [{on: tools/call, cut: close}]
prompt: do the task
input:
  requestTimeoutMs: 2500
model:
  - blocks: [{call: files/Lookup}]
  - say: some text
