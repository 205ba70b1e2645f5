about: The 401 names no metadata, and it is at the well-known address with the server's path.
advice: Without resource_metadata, put /.well-known/oauth-protected-resource between the server's origin and its path.
servers:
  calc:
    oauth: {discovery: path}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    why: A client that offers a revision before 2025-11-25 need not find the way. The rules judge the others.
