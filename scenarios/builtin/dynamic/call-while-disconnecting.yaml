about: A call still gets its result when the same model answer disconnects its server.
advice: Close a disconnected server only once the other calls of that answer have finished.
servers:
  docs:
    tools:
      search: {result: three hits, delay: 50ms}
prompt: search the docs, then drop them
input: {dynamicMcp: true}
model:
  - calls: [docs/search, {builtin: mcp_disconnect, args: {name: docs}}]
  - say: Three hits.
expect:
  told: [{text: three hits}]
