about: A tool's failure without content is stored in a form that the provider accepts in later turns too.
advice: Give an empty failure some text before you store it, not only in the request that follows it.
servers:
  bank:
    tools:
      transfer: {isError: true}
prompt: Transfer 40 euros.
model:
  - call: bank/transfer
  - say: The transfer failed.
then:
  - prompt: Do you know why?
    model:
      - say: The bank gave no reason.
