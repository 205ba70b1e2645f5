about: When the model's stream is silent for requestTimeoutMs plus maxWaitMs, the agent gives it up, and does not treat the answer as complete.
advice: Time the gaps between a stream's reads. When one is too long, close the stream, and ask again or end in an error.
prompt: say hello
input: {requestTimeoutMs: 1500, maxWaitMs: 0, stream: true}
model:
  - say: Hello there.
    faults: [{cut: stall, at: text}]
expect:
  stop: [end_turn, error]
varies:
  - lines: step 1 is answered
    why: An agent may ask again or fail.
