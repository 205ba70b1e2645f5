about: A result with isError and neutral words reaches the model as a failure, and the loop goes on.
servers:
  bank:
    tools:
      transfer: {result: balance is 12 euros, isError: true}
prompt: transfer 40 euros
model:
  - call: {tool: bank/transfer, args: {euros: 40}}
  - say: The balance is too low.
