about: A route in host.hooks without a URL is refused before any traffic.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {host: {hooks: {a.message: {handler: a}}}}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
