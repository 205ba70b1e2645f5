about: A server with args and no command is refused before any traffic.
advice: Refuse a server entry that has args and no command, before you connect to any server.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {mcp: [{name: a, url: "${calc.url}", args: [-v]}]}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
