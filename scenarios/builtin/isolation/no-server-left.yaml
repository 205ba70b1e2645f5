about: When its only server is down, the agent answers without tools or stops with an error, and does not hang.
servers:
  calc:
    dead: true
    tools: {add: "5"}
prompt: say hello
model:
  - say: hello
varies:
  - lines: "*"
    why: The agent may go on without tools, or stop with an error.
