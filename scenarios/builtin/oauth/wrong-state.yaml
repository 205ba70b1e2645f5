about: A code that comes back with another state is not used.
advice: Compare the state of the redirect with the one that you sent, before you read the code.
servers:
  calc:
    oauth: {wrong: state}
    tools: {add: "5"}
prompt: say hello
model:
  - say: hello
varies:
  - lines: "*"
    why: The agent may go on without the server, or stop with an error. The rules say what it must not send.
