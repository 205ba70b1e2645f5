about: A server whose command is a list is refused before any traffic.
advice: Require a server entry's command to be a string, before you start or connect to any server.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {mcp: [{name: a, command: [mcpconform-no-such-program]}]}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
