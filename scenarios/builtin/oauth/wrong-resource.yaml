about: Resource metadata that is about another server is refused.
advice: Compare the metadata's resource with the server's URL before you use it.
servers:
  calc:
    oauth: {discovery: header, wrong: resource}
    tools: {add: "5"}
prompt: say hello
model:
  - say: hello
varies:
  - lines: "*"
    why: The agent may go on without the server, or stop with an error. The rules say what it must not send.
