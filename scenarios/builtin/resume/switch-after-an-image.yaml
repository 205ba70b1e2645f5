about: An image in the history is carried over in a form that the new provider accepts, or left out.
advice: Chat Completions accepts no image in a tool message. Move it to a user message, or put a line about it in its place.
providers: [anthropic]
servers:
  bank:
    tools:
      chart: {result: your spending, content: [{image: image/png}]}
prompt: Show me my spending.
model:
  - call: bank/chart
  - say: Most of it is rent.
then:
  - switch: {provider: other}
    prompt: And what comes second?
    model:
      - say: Food does.
