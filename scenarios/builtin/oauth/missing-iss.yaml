about: From 2026-07-28, a redirect without the iss that the metadata promises is refused.
advice: If authorization_response_iss_parameter_supported is true, treat a missing iss as a wrong one.
servers:
  calc:
    oauth: {wrong: no-iss}
    tools: {add: "5"}
prompt: say hello
model:
  - say: hello
varies:
  - lines: "*"
    why: The agent may go on without the server, or stop with an error. The rules say what it must not send.
