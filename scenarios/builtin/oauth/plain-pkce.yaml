about: From 2025-11-25, the agent does not fall back to plain PKCE.
advice: Always use S256, and stop if the metadata does not list it.
servers:
  calc:
    oauth: {wrong: plain-pkce}
    tools: {add: "5"}
prompt: say hello
model:
  - say: hello
varies:
  - lines: "*"
    why: The agent may go on without the server, or stop with an error. The rules say what it must not send.
