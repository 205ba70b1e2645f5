about: From 2026-07-28, metadata that names another issuer is refused.
advice: Compare the metadata's issuer with the one that you fetched it for.
servers:
  calc:
    oauth: {discovery: header, wrong: issuer}
    tools: {add: "5"}
prompt: say hello
model:
  - say: hello
varies:
  - lines: "*"
    why: The agent may go on without the server, or stop with an error. The rules say what it must not send.
