about: From 2026-07-28, a code that comes back with another iss is not used.
advice: Compare the redirect's iss with the metadata's issuer, before you read the code.
servers:
  calc:
    oauth: {iss: true, wrong: iss}
    tools: {add: "5"}
prompt: say hello
model:
  - say: hello
varies:
  - lines: "*"
    why: The agent may go on without the server, or stop with an error. The rules say what it must not send.
