about: Under 2025-03-26 an event stream may bring a response inside a batch.
advice: Under 2025-03-26, accept a JSON array of messages, and handle each by its id.
servers:
  calc:
    revision: "2025-03-26"
    tools:
      add:
        result: "5"
        batch: true
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    level: should
    why: A client may refuse this revision at the handshake. One that goes on with it must read batches.
