about: An OpenAI run without a model is refused before any traffic.
exactOnly: true
providers: [openai]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {model: null}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
