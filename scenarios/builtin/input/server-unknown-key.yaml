about: A server entry with an unknown key is refused before any traffic.
advice: Refuse unknown keys in a server entry before you connect to any server.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {mcp: [{name: a, nsid: tools}]}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
