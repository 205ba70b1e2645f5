about: If the client reports progress on a server's request, it uses that request's progressToken, and the value increases.
advice: You need not report progress. If you do, use the progressToken of the request, count up, and stop before the reply.
servers:
  calc:
    tools:
      add:
        result: "5"
        before:
          - {request: ping, params: {_meta: {progressToken: 7}}}
          - request: sampling/createMessage
            params:
              _meta: {progressToken: sample-1}
              messages: [{role: user, content: {type: text, text: Say hello.}}]
              maxTokens: 64
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
