about: A request for sampling with tools gets an error from a client that did not declare sampling.tools.
advice: Refuse a request that has tools or toolChoice unless you declared sampling.tools. Do not sample without them.
servers:
  calc:
    tools:
      add:
        result: "5"
        before:
          - request: sampling/createMessage
            undeclared: true
            params:
              messages: [{role: user, content: {type: text, text: Choose a precision.}}]
              maxTokens: 64
              tools: [{name: round_to, description: Rounds a number., inputSchema: {type: object, properties: {digits: {type: integer}}}}]
              toolChoice: {mode: auto}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    level: should
    why: The server has no right to ask, but its tool waits for a refusal.
