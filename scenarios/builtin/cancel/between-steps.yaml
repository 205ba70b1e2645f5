about: When a payment tool has run and the next model request is cancelled, the payment's result stays in the history.
advice: On a cancel, keep the calls and results that were finished. Do not roll the history back to before the prompt.
servers:
  bank:
    tools:
      balance: 120 euros
      pay: "paid invoice ${args.invoice}"
prompt: Pay invoice 7.
model:
  - call: {tool: bank/pay, args: {invoice: 7}}
  - say: Invoice 7 is paid.
cancel: step 2
then:
  - prompt: Did it go through?
    model:
      - say: Yes, it did.
