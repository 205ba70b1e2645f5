about: The system prompt is sent in later turns too.
advice: Keep the system prompt with the settings, and add it to every request.
servers:
  bank:
    tools:
      balance: 120 euros
      pay: "paid invoice ${args.invoice}"
input: {system: Never pay over 500 euros.}
prompt: What is my balance?
model:
  - call: bank/balance
  - say: You have 120 euros.
then:
  - prompt: Pay invoice 7.
    model:
      - call: {tool: bank/pay, args: {invoice: 7}}
      - say: Invoice 7 is paid.
expect:
  sees: [{text: Never pay over 500 euros., step: all}]
