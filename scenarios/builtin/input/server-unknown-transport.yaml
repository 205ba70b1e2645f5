about: A server with an unknown transport is refused before any traffic.
advice: Check a server entry's transport against those that you have, before you connect. Do not fall back to HTTP.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {mcp: [{name: a, url: "${calc.url}", transport: ws}]}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
