about: After the pause for approval, the model's thinking is still sent back with its call.
advice: Keep the whole answer while you wait for the user, not only its calls.
providers: [anthropic, bedrock, openai-responses, gemini]
servers:
  bank:
    tools:
      balance: 120 euros
      pay: "paid invoice ${args.invoice}"
prompt: Pay invoice 7.
model:
  - think: There is enough for it.
    call: {tool: bank/pay, args: {invoice: 7}}
  - say: Invoice 7 is paid.
allow: bank/pay
