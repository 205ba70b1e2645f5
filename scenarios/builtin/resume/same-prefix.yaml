about: A resumed conversation begins as the old one did, so that the prompt cache still serves it.
advice: Build the system prompt and the tools in the same way on resuming, and send the saved messages unchanged.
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
  - restart: true
    prompt: Pay invoice 7.
    model:
      - call: {tool: bank/pay, args: {invoice: 7}}
      - say: Invoice 7 is paid.
expect:
  sees: [{text: Never pay over 500 euros., step: all}]
  should:
    sees: [{text: Never pay over 500 euros., times: 1}]
