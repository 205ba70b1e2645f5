about: A messages field that is not a list of messages is refused before any traffic.
advice: Require each entry of messages to be an object with a role, and check that before you connect.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {messages: [hello]}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
