version: 1
about: A wait for one call is not held against the open stream of another.
servers:
  files:
    answer: sse
    tools:
      put_files: {keepOpen: true}
      wait: {result: some text, hang: true}
prompt: do the task
input:
  requestTimeoutMs: 2500
  maxWaitMs: 5000
model:
  - calls:
      - files/put_files
      - {tool: files/wait, args: {timeoutMs: 1000000000000}}
  - say: some text
