about: The metadata of an issuer with a path is found, with the path after the well-known name.
advice: Put /.well-known/oauth-authorization-server between the issuer's origin and its path.
servers:
  calc:
    oauth: {discovery: header, issuerPath: /tenant}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    why: A client that offers a revision before 2025-06-18 need not find the way. The rules judge the others.
