about: A request to the model that gets no headers for requestTimeoutMs plus maxWaitMs is given up.
advice: Start the timer when the request is sent, not when its answer begins.
prompt: say hello
input: {requestTimeoutMs: 1500, maxWaitMs: 0}
model:
  - say: Hello there.
    faults: [{cut: stall, at: headers}]
expect:
  stop: [end_turn, error]
varies:
  - lines: step 1 is answered
    why: An agent may ask again or fail.
