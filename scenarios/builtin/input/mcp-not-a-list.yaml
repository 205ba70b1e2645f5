about: An mcp that is an object of servers by name is refused before any traffic.
advice: Require mcp to be a list of server entries before you connect. Do not treat an object as no servers.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {mcp: {calc: {url: "${calc.url}"}}}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
