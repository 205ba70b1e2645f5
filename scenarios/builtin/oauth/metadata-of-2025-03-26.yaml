about: A server of 2025-03-26 has no resource metadata, and the authorization server's is at its own origin.
advice: If there is no resource metadata, try /.well-known/oauth-authorization-server at the server's origin.
servers:
  calc:
    revision: "2025-03-26"
    oauth: {discovery: origin}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    why: Only a client that offers 2025-03-26 must find the way. The rules judge those that do.
