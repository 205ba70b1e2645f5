about: An endpoint that is not a URL is refused before any traffic.
advice: Parse the endpoint as an absolute URL before you connect to any server.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {endpoint: v1}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
