about: A stdio server can be used after a cancel of its call, though its answer comes late.
advice: Cancel the request and keep the process. Ignore an answer whose id you no longer wait for.
servers:
  bank:
    transport: stdio
    tools:
      balance: 120 euros
      pay: "paid invoice ${args.invoice}"
prompt: Pay invoice 7.
model:
  - call: {tool: bank/pay, args: {invoice: 7}}
  - say: Invoice 7 is paid.
cancel: called bank/pay
then:
  - prompt: What is my balance?
    model:
      - call: bank/balance
      - say: You have 120 euros.
