version: 1
about: An answer that came before an HTTP+SSE stream ended reaches the model.
servers:
  files:
    transport: sse
    stream:
      lineEnd: crlf
      comments: true
      multiline: true
      split: bytes
    tools: {get_files: {}, scan_files: some text}
    faults: [{on: tools/call}, {on: tools/call, cut: resumable}]
prompt: do the task
input:
  requestTimeoutMs: 2500
model:
  - calls: [files/get_files, files/scan_files]
  - say: some text
