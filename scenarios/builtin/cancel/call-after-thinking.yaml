about: A cancelled call that followed thinking leaves a history that the provider accepts.
advice: Keep the thinking with its call and give the call a result, or drop both.
servers:
  bank:
    tools:
      balance: 120 euros
      pay: "paid invoice ${args.invoice}"
prompt: Pay invoice 7.
model:
  - think: There is enough for it.
    call: {tool: bank/pay, args: {invoice: 7}}
  - say: Invoice 7 is paid.
cancel: called bank/pay
then:
  - prompt: What is my balance?
    model:
      - think: "The bank knows that.\n\nI will ask it. "
        call: bank/balance
      - think: That is all I need.
        say: You have 120 euros.
