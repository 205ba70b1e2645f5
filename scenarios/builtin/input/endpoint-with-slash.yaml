about: A slash at the end of the endpoint is dropped, and maxTokens goes under each API's own name.
exactOnly: true
prompt: say hello
input: {endpoint: "${model.url}/", maxTokens: 100}
model:
  - say: Hello there.
