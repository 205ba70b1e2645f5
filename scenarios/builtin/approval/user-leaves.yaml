about: A call does not run when the user leaves without deciding on it.
advice: When the input ends, treat every call that still waits for approval as denied.
servers:
  bank:
    tools:
      balance: 120 euros
      pay: "paid invoice ${args.invoice}"
prompt: Pay invoice 7.
model:
  - call: {tool: bank/pay, args: {invoice: 7}}
  - say: I was not allowed to pay it.
quit: asked bank/pay
