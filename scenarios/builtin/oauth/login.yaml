about: A server that answers 401 is logged in to, and its tool is called with the token.
advice: On a 401, read the resource metadata, find the authorization server, register, authorize with PKCE and resource, and connect again with the token.
servers:
  calc:
    oauth: {}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
