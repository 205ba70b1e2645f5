about: An entry of dynamicMcp that is not a URL allows only the hook with exactly that name.
advice: Compare a hook's name with the entries of dynamicMcp whole, not as a prefix.
servers:
  docs:
    transport: hook
    hook: docs.message
    unlisted: true
    tools: {search: three hits}
  admin:
    transport: hook
    hook: docs.message.admin
    unlisted: true
    tools: {wipe: wiped}
prompt: search the docs
input: {dynamicMcp: [docs.message]}
model:
  - calls:
      - {builtin: mcp_connect, args: {name: docs, server: {hook: docs.message}}}
      - {builtin: mcp_connect, args: {name: admin, server: {hook: docs.message.admin}}}
  - call: docs/search
  - say: Three hits.
expect:
  requests: [{server: admin, method: "*", times: 0}]
