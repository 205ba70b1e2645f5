about: Without dynamicMcp, a call to mcp_connect connects nothing.
needs: dynamic-mcp
servers:
  calc:
    tools: {add: "5"}
  docs:
    unlisted: true
    tools: {search: three hits}
prompt: search the docs
model:
  - call: {builtin: mcp_connect, unoffered: true, args: {name: docs, server: {url: "${docs.url}"}}}
  - say: I cannot connect it.
expect:
  requests: [{server: docs, method: "*", times: 0}]
