about: On the HTTP+SSE transport the login starts at the GET, and the token is in a header and never in a URL.
advice: Send the token in the Authorization header of the stream and of each POST. EventSource cannot set headers, so use another client for the stream.
servers:
  calc:
    transport: sse
    revision: "2024-11-05"
    oauth: {}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
