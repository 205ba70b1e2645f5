about: An authorization server that has only an OpenID configuration is found.
advice: After a 404 for the address of RFC 8414, try /.well-known/openid-configuration.
servers:
  calc:
    oauth: {discovery: header, metadata: openid}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    why: A client that offers a revision before 2025-11-25 need not find the way. The rules judge the others.
