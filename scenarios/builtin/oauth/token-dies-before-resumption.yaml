about: When the token dies in the middle of a stream, the stream is resumed with a new one and the call is not run again.
advice: Let the GET that resumes a stream pass the same 401 handling as a POST. Do not send the call again, since it has run.
servers:
  calc:
    answer: sse
    oauth:
      expire:
        - after: 1
    tools:
      add: {result: "5", cut: resumable, retry: 100ms}
prompt: add 2 and 3
input: {requestTimeoutMs: 5000}
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: ["step 1 returns *", "step 2 *", "outcome *"]
    why: Whether a stream is resumed is the point of sse/resumes.
