about: A server with both a URL and a hook is refused before any traffic.
advice: Refuse a server entry that has both url and hook, before you connect to any server.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {mcp: [{name: a, url: "${calc.url}", hook: a.message}]}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
