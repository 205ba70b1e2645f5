about: A result with isError reaches the model as a failure even if its text does not sound like one, and the loop goes on.
advice: Pass isError on, as is_error on Anthropic and in words elsewhere, and go on with the loop.
servers:
  bank:
    tools:
      transfer: {result: balance is 12 euros, isError: true}
prompt: transfer 40 euros
model:
  - call: {tool: bank/transfer, args: {euros: 40}}
  - say: The balance is too low.
