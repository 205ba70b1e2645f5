about: A server of 2025-03-26 has no metadata at all, and its endpoints are at the default paths.
advice: If there is no metadata, use /authorize, /token and /register at the server's origin.
servers:
  calc:
    revision: "2025-03-26"
    oauth: {discovery: defaults}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    why: Only a client that offers 2025-03-26 must find the way. The rules judge those that do.
