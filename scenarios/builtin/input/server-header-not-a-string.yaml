about: A server with a header that is not a string is refused before any traffic.
advice: Require the values of a server entry's headers to be strings, before you connect. Do not convert them.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {mcp: [{name: a, url: "${calc.url}", headers: {X-Tenant: 7}}]}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
