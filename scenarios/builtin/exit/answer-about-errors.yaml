about: An answer that speaks of an error is still a success.
advice: Set the outcome by how the loop ended, never by the words of the answer.
ownProcess: true
prompt: what does the log say?
model:
  - say: "Error: the log says that the build failed with status 500."
expect:
  stop: end_turn
