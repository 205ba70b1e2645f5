about: The 401 names no metadata, and it is at the well-known address of the server's origin.
advice: After a 404 for the address with the path, try /.well-known/oauth-protected-resource alone.
servers:
  calc:
    oauth: {discovery: root}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    why: A client that offers a revision before 2025-11-25 need not find the way. The rules judge the others.
