about: A requestTimeoutMs that is not a number is refused before any traffic.
advice: Require the whole value of requestTimeoutMs to be a number. Do not read the leading digits of a string.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {requestTimeoutMs: 30s}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
