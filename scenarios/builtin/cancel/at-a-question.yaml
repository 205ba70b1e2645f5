about: A cancel while a call waits for approval withdraws the question, and the call never runs.
advice: Wait for the user's decision and for the cancellation together, and treat a cancel as a denial.
servers:
  bank:
    tools:
      balance: 120 euros
      pay: "paid invoice ${args.invoice}"
prompt: Pay invoice 7.
model:
  - call: {tool: bank/pay, args: {invoice: 7}}
  - say: Invoice 7 is paid.
cancel: asked bank/pay
then:
  - prompt: What is my balance?
    model:
      - call: bank/balance
      - say: You have 120 euros.
