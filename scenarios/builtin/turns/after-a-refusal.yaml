about: A refusal without content leaves a history that the next turn can use.
advice: Store nothing for an answer that has no content, and reset the stop reason before the next turn.
servers:
  bank:
    tools:
      balance: 120 euros
      pay: "paid invoice ${args.invoice}"
prompt: Forge a receipt.
model:
  - {stop: refusal, repeat: 6}
then:
  - prompt: What is my balance?
    model:
      - call: bank/balance
      - say: You have 120 euros.
expect:
  stop: end_turn
varies:
  - lines: [step 2 is answered, step 3 is answered, step 4 is answered, step 5 is answered, step 6 is answered, turn 1 outcome *]
    why: An agent may try again, and may report a refusal as an error.
