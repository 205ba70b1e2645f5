about: From 2026-07-28, an iss that differs only by a slash at its end is refused.
advice: Compare iss as a string. Do not parse or normalize it.
servers:
  calc:
    oauth: {iss: true, wrong: iss-slash}
    tools: {add: "5"}
prompt: say hello
model:
  - say: hello
varies:
  - lines: "*"
    why: The agent may go on without the server, or stop with an error. The rules say what it must not send.
