about: From 2025-11-25, the agent does not log in where the metadata shows no support for PKCE.
advice: Stop if code_challenge_methods_supported is missing. Do not assume S256.
servers:
  calc:
    oauth: {wrong: no-pkce}
    tools: {add: "5"}
prompt: say hello
model:
  - say: hello
varies:
  - lines: "*"
    why: The agent may go on without the server, or stop with an error. The rules say what it must not send.
