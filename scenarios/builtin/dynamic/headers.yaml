about: The headers given to mcp_connect go with every request to that server.
advice: Keep the server entry's headers with the connection, and send them with each of its requests.
exactOnly: true
servers:
  docs:
    unlisted: true
    tools: {search: three hits}
prompt: search the docs as a guest
input: {dynamicMcp: true}
model:
  - call:
      builtin: mcp_connect
      args: {name: docs, server: {url: "${docs.url}", headers: {Authorization: Bearer guest}}}
  - call: docs/search
  - say: Three hits.
