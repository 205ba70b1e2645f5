about: A client that declared sampling.tools holds the model to the toolChoice of the server.
advice: Pass toolChoice on as the provider's tool choice, together with the tools and maxTokens.
servers:
  calc:
    tools:
      add:
        result: "5"
        before:
          - request: sampling/createMessage
            params:
              messages: [{role: user, content: {type: text, text: Choose a precision.}}]
              maxTokens: 64
              tools: [{name: round_to, description: Rounds a number., inputSchema: {type: object, properties: {digits: {type: integer}}}}]
              toolChoice: {mode: required}
          - request: sampling/createMessage
            params:
              messages: [{role: user, content: {type: text, text: Name the precision in words.}}]
              maxTokens: 64
              tools: [{name: round_to, description: Rounds a number., inputSchema: {type: object, properties: {digits: {type: integer}}}}]
              toolChoice: {mode: none}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
