about: A call that was waiting for approval when the agent was killed does not run after a resume.
advice: On resuming, give an error result to a call that has no decision, or ask again.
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
    kill: asked bank/pay
    deny: bank/pay
  - prompt: Where were we?
    model:
      - say: We were at your account.
expect:
  calls: {bank/pay: 0}
