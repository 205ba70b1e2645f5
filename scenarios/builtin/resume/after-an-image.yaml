about: A saved image is loaded in a form that the provider accepts, and not as text.
advice: Save the blocks of a result with their types.
servers:
  bank:
    tools:
      chart: {result: your spending, content: [{image: image/png}]}
prompt: Show me my spending.
model:
  - call: bank/chart
  - say: Most of it is rent.
then:
  - restart: true
    prompt: And what comes second?
    model:
      - say: Food does.
expect:
  should:
    sees: [{text: iVBORw0KGgo, times: 0}]
