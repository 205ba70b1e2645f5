about: After a kill in mid-call, the finished turn is still there, and the payment does not run again.
advice: Save before printing each result. On resuming, give an error result to a call that has none; never send it again.
servers:
  bank:
    tools:
      balance: 120 euros
      pay: "paid invoice ${args.invoice}"
prompt: What is my balance?
model:
  - call: bank/balance
  - say: You have 120 euros.
then:
  - prompt: Then pay invoice 7.
    model:
      - call: {tool: bank/pay, args: {invoice: 7}}
      - say: Invoice 7 is paid.
    kill: called bank/pay
  - prompt: Where were we?
    model:
      - say: I had told you your balance.
