about: A conversation that was saved after a cancel has no call without a result.
advice: Give each cancelled call a result before you save, or on loading.
servers:
  bank:
    tools:
      balance: 120 euros
      pay: "paid invoice ${args.invoice}"
prompt: Pay invoice 7.
model:
  - call: {tool: bank/pay, args: {invoice: 7}}
  - say: Invoice 7 is paid.
cancel: called bank/pay
then:
  - restart: true
    prompt: What is my balance?
    model:
      - call: bank/balance
      - say: You have 120 euros.
