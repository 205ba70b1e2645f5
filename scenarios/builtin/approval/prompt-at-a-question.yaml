about: A prompt that arrives while a call waits for approval is not mistaken for the user's decision, and is not lost.
advice: Tell the lines of the input apart by their keys, and queue a prompt while you wait for a decision.
servers:
  bank:
    tools:
      balance: 120 euros
      pay: "paid invoice ${args.invoice}"
prompt: Pay invoice 7.
model:
  - call: {tool: bank/pay, args: {invoice: 7}}
  - say: I was not allowed to pay it.
deny: bank/pay
then:
  - at: asked bank/pay
    prompt: What is my balance?
    model:
      - call: bank/balance
      - say: You have 120 euros.
