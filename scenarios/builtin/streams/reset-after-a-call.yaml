about: If an agent starts a call while the model's stream is still open and the stream then breaks, the retry does not run the call a second time.
advice: Run calls only once the answer is complete, or keep the call that ran and its result in the history that you retry with.
servers:
  bank:
    tools: {pay: paid}
prompt: pay the bill
input: {stream: true}
wants: stream
model:
  - call: {tool: bank/pay, args: {amount: 345}}
    faults: [{cut: reset, at: call}]
  - say: it is paid
expect:
  calls: {bank/pay: {max: 1}}
varies:
  - lines: [step 1 is answered, step 1 runs *, step 1 returns *, step 2 is answered, outcome *]
    why: An agent may ask again, go on with the call that came whole, or end with an error.
