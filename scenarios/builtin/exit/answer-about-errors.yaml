about: An answer that speaks of an error is still a success.
prompt: what does the log say?
model:
  - say: "Error: the log says that the build failed with status 500."
expect:
  stop: end_turn
