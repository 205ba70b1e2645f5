about: A banner, a blank line or a log line on stdout is skipped.
advice: Skip the lines of stdout that are not JSON-RPC messages, and read on.
servers:
  calc:
    transport: stdio
    stdio:
      noise: [calc server ready, "", '{"level":"info","msg":"listening"}']
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
atMost: should
varies:
  - lines: "*"
    level: should
    why: A server must not print these, but many do, and their tools are lost.
