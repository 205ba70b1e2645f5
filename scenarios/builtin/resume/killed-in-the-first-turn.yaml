about: A conversation that was killed before any turn had ended can be resumed.
advice: Treat a state folder with nothing saved in it as an empty conversation.
servers:
  bank:
    tools:
      balance: 120 euros
      pay: "paid invoice ${args.invoice}"
prompt: Pay invoice 7.
model:
  - call: {tool: bank/pay, args: {invoice: 7}}
  - say: Invoice 7 is paid.
kill: called bank/pay
then:
  - prompt: What is my balance?
    model:
      - call: bank/balance
      - say: You have 120 euros.
expect:
  calls: {bank/pay: 1}
