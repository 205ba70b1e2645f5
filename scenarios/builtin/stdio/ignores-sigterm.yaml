about: A server that ignores SIGTERM is killed.
servers:
  calc:
    transport: stdio
    stdio: {linger: sigterm}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
atMost: should
