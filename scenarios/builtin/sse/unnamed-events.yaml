about: An event without a name is a message.
advice: Treat an event that has no "event:" line as one named "message".
servers:
  calc:
    tools:
      add:
        headers: {Content-Type: text/event-stream}
        raw: |+
          data: {"jsonrpc":"2.0","id":${id},"result":{"content":[{"type":"text","text":"the sum is five"}]}}

prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
expect:
  told:
    - {text: the sum is five}
