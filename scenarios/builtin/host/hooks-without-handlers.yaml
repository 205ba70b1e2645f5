about: A server whose hook is not in host.hooks is reported as failed, the default hook is skipped, and the run goes on.
advice: If a server's hook is not in host.hooks, record an error for that server and go on. Skip the default hook without an error.
needs: host
prompt: say hello
input:
  mcp: [{name: mcp}, {name: docs, hook: docs.message}]
model:
  - say: Hello there.
expect:
  stop: end_turn
