about: Keep-alive comment lines between events, as gateways send them, are ignored.
advice: Skip each line of a stream that starts with a colon.
providers: [anthropic, openai, openai-responses]
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
input: {stream: true}
wants: stream
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
    stream: {comments: true}
  - say: 2 + 3 = 5
    stream: {comments: true}
expect:
  text: 2 + 3 = 5
