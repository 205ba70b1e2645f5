about: A failure with no content becomes a result that the provider accepts.
servers:
  bank:
    tools:
      transfer: {isError: true}
prompt: transfer 40 euros
model:
  - call: bank/transfer
  - say: It failed.
