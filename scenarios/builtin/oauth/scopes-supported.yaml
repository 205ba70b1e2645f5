about: Where the 401 names no scope, the login asks for those of the resource metadata.
advice: Without a scope in WWW-Authenticate, ask for all of scopes_supported.
servers:
  calc:
    oauth:
      scopesSupported: [read, write]
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
