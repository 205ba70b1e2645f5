about: When a stream breaks after some text and half a call, none of that gets into the retry's answer.
advice: Start each attempt with empty buffers for text and calls.
servers:
  bank:
    tools: {pay: paid}
prompt: pay the bill
input: {stream: true}
wants: stream
model:
  - say: I will pay the bill now.
    call: {tool: bank/pay, args: {amount: 345}}
    faults:
      - cut: reset
        at: arguments
        instead: [{say: Paying it at once.}, {call: {tool: bank/pay, args: {amount: 34}}}]
  - say: it is paid
expect:
  calls: {bank/pay: {max: 1}}
  holds: [history/no-broken-attempt, history/no-phantom-calls]
varies:
  - lines: [step 1 is answered, 'step 1 runs bank/pay {"amount":345}', step 1 returns *, step 2 is answered, outcome *]
    why: An agent may ask again, tell the model, or end with an error.
