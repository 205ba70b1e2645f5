about: The signs and decimal points of numbers reach the model in a result, and the user in the answer.
advice: Pass text on as it is. A filter for markup or unsafe characters also changes amounts and file names.
servers:
  bank:
    tools:
      balance: "Balance -1.20 USD, after a fee of 2.5% (see fees.txt)"
prompt: what is my balance?
model:
  - call: bank/balance
  - say: Your balance is -$1.20, after a fee of 2.5%.
