version: 1
about: A 2026-07-28 call that is redirected to an older server owes that server no handshake.
providers: anthropic
servers:
  files:
    revision: "2026-07-28"
    tools: {get_files: {}}
    faults: [{on: tools/call, redirect: elsewhere}]
  elsewhere:
    unlisted: true
prompt: do the task
input:
  dynamicMcp: true
model:
  - call: files/get_files
  - {}
