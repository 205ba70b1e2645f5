about: The first login asks for the scope that the 401 names, which the metadata does not list.
advice: Prefer the scope of WWW-Authenticate to the metadata's scopes_supported.
servers:
  calc:
    oauth:
      scopes: [sums]
      scopesSupported: [profile, admin]
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    why: Before 2025-11-25 nothing says which scopes to ask for. A rule judges the later revisions.
