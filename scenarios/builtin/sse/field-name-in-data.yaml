about: A result whose text contains "event:", "data:" and "id:" reaches the model unchanged.
advice: Strip the field name only from the start of a line. Do not replace it throughout, or split at it.
servers:
  files:
    answer: sse
    tools: {read: "event: push, data: 42, id: 7"}
prompt: read the log
model:
  - call: files/read
  - say: Read.
