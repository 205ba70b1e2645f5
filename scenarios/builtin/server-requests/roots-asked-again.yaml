about: A client that declared roots.listChanged gives the same roots again, or has announced the change.
advice: Send notifications/roots/list_changed whenever the roots change, and give each root as a file URL.
servers:
  calc:
    tools:
      add: {result: "5", before: [roots/list]}
      mul: {result: "6", before: [roots/list]}
prompt: add, then multiply
model:
  - call: calc/add
  - call: calc/mul
  - say: done
