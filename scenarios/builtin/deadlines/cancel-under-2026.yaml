about: Under 2026-07-28 a call that is given up is cancelled by closing its stream, and is not sent again.
advice: At the deadline, close the call's response stream, and give the model an error result. Do not mistake your own close for a broken stream and retry.
servers:
  build:
    revision: "2026-07-28"
    answer: sse
    tools:
      compile: {hang: true}
prompt: compile it
input: {requestTimeoutMs: 1500}
model:
  - call: build/compile
  - say: It timed out.
expect:
  calls: {build/compile: 1}
