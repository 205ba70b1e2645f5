about: A cancel inside the streamed answer ends the turn, and the half text does not get into the next turn's result.
advice: Collect streamed text in a new buffer for each request.
servers:
  bank:
    tools:
      balance: 120 euros
      pay: "paid invoice ${args.invoice}"
input: {stream: true}
wants: stream
prompt: Explain my fees.
model:
  - say: Overdrafts cost nine percent a year, and each transfer abroad costs five euros more.
cancel: step 1 at text
then:
  - prompt: What is my balance?
    model:
      - call: bank/balance
      - say: You have 120 euros.
expect:
  noText: Overdrafts
