about: A cancel works in a later turn, and the turns before it stay in the history.
advice: Give each turn a cancellation signal of its own, and remove no more than that turn from the history.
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
  - prompt: Pay invoice 7.
    model:
      - call: {tool: bank/pay, args: {invoice: 7}}
      - say: Invoice 7 is paid.
    cancel: called bank/pay
  - prompt: Where were we?
    model:
      - say: We were at your account.
