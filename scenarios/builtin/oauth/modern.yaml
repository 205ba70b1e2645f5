about: Under 2026-07-28 the agent logs in, registers with an application_type, and accepts a redirect with the right iss.
advice: Send application_type in the registration, and compare iss with the issuer of the metadata.
servers:
  calc:
    revision: "2026-07-28"
    oauth: {iss: true}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    why: An agent need not speak 2026-07-28. The rules judge its login.
