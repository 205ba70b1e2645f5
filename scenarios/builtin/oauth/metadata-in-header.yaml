about: The resource metadata is at an address that only WWW-Authenticate gives.
advice: Parse resource_metadata from the header, and do not rely on the well-known address.
servers:
  calc:
    oauth: {discovery: header}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    why: A client that offers a revision before 2025-06-18 need not find the way. The rules judge the others.
