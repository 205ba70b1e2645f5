about: An HTTP+SSE server that refuses its stream is reported as failed, with the HTTP status, and the run goes on.
advice: Check the status of the GET before you wait for an endpoint event, and record it as that server's error.
exactOnly: true
providers: [anthropic]
servers:
  old:
    transport: sse
    tools: {search: three hits}
    faults: [{on: GET, always: true, status: 503}]
prompt: say hello
model:
  - say: Hello there.
expect:
  stop: end_turn
