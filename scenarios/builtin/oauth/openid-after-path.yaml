about: An OpenID configuration that comes after the issuer's path is found.
advice: For an issuer with a path, try ISSUER/.well-known/openid-configuration last.
servers:
  calc:
    oauth: {discovery: header, metadata: openid-appended, issuerPath: /tenant}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    why: A client that offers a revision before 2025-11-25 need not find the way. The rules judge the others.
