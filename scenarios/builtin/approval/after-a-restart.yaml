about: A resumed conversation still asks before each call.
advice: Read the approve setting from the new run input, and do not save approvals.
servers:
  bank:
    tools:
      balance: 120 euros
      pay: "paid invoice ${args.invoice}"
prompt: Pay invoice 7.
model:
  - call: {tool: bank/pay, args: {invoice: 7}}
  - say: Invoice 7 is paid.
allow: bank/pay
then:
  - restart: true
    prompt: Pay invoice 8.
    model:
      - call: {tool: bank/pay, args: {invoice: 8}}
      - say: I was not allowed to pay it.
    deny: bank/pay
