about: When one of two parallel calls hangs, the model still gets the result of the other.
advice: Give each call its own deadline and its own result, so that one timeout does not discard the other results.
servers:
  build:
    tools:
      status: idle
      compile: {hang: true}
prompt: check and compile
input: {requestTimeoutMs: 1500}
model:
  - calls: [build/status, build/compile]
  - say: The builder was idle, and then timed out.
