about: A new server's tool cannot be called in the same model answer that connects the server.
advice: Resolve all the calls of an answer against the tools that its request offered. Apply connects afterwards.
exactOnly: true
servers:
  docs:
    unlisted: true
    tools: {search: three hits}
prompt: search the docs
input: {dynamicMcp: true}
model:
  - calls:
      - {builtin: mcp_connect, args: {name: docs, server: {url: "${docs.url}"}}}
      - {tool: docs/search, unoffered: true}
  - say: Connected.
expect:
  told: [{call: 2, error: true, text: unknown tool docs__search}]
