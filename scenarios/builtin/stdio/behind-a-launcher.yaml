about: A lingering server that a launcher such as npx started is ended too, not only the launcher.
servers:
  calc:
    transport: stdio
    stdio: {linger: stdin, launcher: true}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
atMost: should
