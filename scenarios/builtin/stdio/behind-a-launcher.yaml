about: When a launcher such as npx started a server that does not exit by itself, the server is ended too, not only the launcher.
advice: Start a server in a process group of its own, and signal the whole group.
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
