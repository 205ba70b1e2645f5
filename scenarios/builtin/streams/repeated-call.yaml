about: A whole call that the stream sends twice under one id runs once.
providers: [openai]
servers:
  bank:
    tools: {pay: paid}
prompt: pay the bill
input: {stream: true}
wants: stream
atMost: should
model:
  - call: {tool: bank/pay, args: {amount: 345}}
    quirks: repeated-call
  - say: it is paid
expect:
  calls: {bank/pay: 1}
