about: A later turn that fails is not reported as a success, and the turns before it stay in the history.
advice: Remove no more than the failed turn from the history, and build each turn's result from scratch.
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
  - prompt: Tell me a joke.
    model:
      - say: I know none.
        faults: [{status: 400, always: true}]
  - prompt: Where were we?
    model:
      - say: We were at your account.
expect:
  turns: {2: {visible: true, noText: You have 120 euros.}}
  stop: end_turn
