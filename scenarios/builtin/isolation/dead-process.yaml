about: When a stdio server exits as it starts, the healthy server's tools still work.
advice: Catch a process's exit during its handshake, warn, and go on with the other servers.
servers:
  bad:
    transport: stdio
    dead: true
    tools: {read: hello}
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    level: should
    why: An agent may refuse to start without all of its servers, but one bad server then costs the whole run.
  - lines: "server bad STDIN *"
    why: The process may be gone before it reads anything.
