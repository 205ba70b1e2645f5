about: After a cancel and the end of the input, the agent closes its sessions and exits.
advice: Do not wait for a cancelled call when you shut down. Close the sessions with a fresh signal or context, not the cancelled one.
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
