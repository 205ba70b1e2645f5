version: 1
about: Equal calls that both need input each send their own state back.
servers:
  files:
    revision: "2026-07-28"
    tools:
      get_files:
        result: some text
        before: [{request: roots/list, undeclared: true}]
prompt: do the task
model:
  - calls:
      - {tool: files/get_files, args: {region: north}}
      - {tool: files/get_files, args: {region: north}}
  - say: ""
