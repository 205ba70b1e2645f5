about: host.budget.wallMs ends a run in the middle of a call.
servers:
  build:
    tools:
      compile: {hang: true}
prompt: compile it
input: {host: {budget: {wallMs: 2000}}}
model:
  - call: build/compile
  - say: Compiled.
expect:
  stop: error
  steps: 1
