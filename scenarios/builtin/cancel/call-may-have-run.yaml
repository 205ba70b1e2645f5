about: After a call is cancelled at its server, the model is not told that it succeeded, nor that it never ran.
advice: Give a call that had reached its server a result that says that it was cut off and may have run.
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
  - prompt: Did it go through?
    model:
      - say: I cannot tell.
expect:
  should: {holds: cancel/may-have-run}
