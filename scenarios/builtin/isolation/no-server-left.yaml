about: When its only server is down, the agent answers without tools or stops with an error, and does not hang.
advice: Limit the attempts to connect. Then ask the model without tools, or end in an error.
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
