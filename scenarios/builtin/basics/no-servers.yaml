about: With no servers, the agent sends a request that the provider accepts and gives the answer.
prompt: say hello
model:
  - say: Hello there.
expect:
  stop: end_turn
  text: Hello there.
