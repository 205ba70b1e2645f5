about: A cancel ends the turn while the call's event stream is open, and the server is told.
advice: Pass the cancellation to the reader of the stream, and send notifications/cancelled. Before 2026-07-28, closing the connection does not cancel the call.
servers:
  bank:
    answer: sse
    tools:
      balance: 120 euros
      pay: {result: paid, before: [{notify: notifications/message}]}
prompt: Pay invoice 7.
model:
  - call: {tool: bank/pay, args: {invoice: 7}}
  - say: Invoice 7 is paid.
cancel: called bank/pay
then:
  - prompt: What is my balance?
    model:
      - call: bank/balance
      - say: You have 120 euros.
