about: An event with an id and no data, with which 2025-11-25 opens a stream, is not treated as a message or as an error.
advice: Keep the id of an event whose data is empty, and do not parse it as JSON.
servers:
  calc:
    tools:
      add:
        headers: {Content-Type: text/event-stream}
        raw: |+
          id: 1
          data:

          event: message
          id: 2
          data: {"jsonrpc":"2.0","id":${id},"result":{"content":[{"type":"text","text":"the sum is five"}]}}

prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
expect:
  told:
    - {text: the sum is five}
