about: A server with both a URL and a command is refused before any traffic.
advice: Refuse a server entry that has both url and command, before you connect to any server.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {mcp: [{name: a, url: "${calc.url}", command: mcpconform-no-such-program}]}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
