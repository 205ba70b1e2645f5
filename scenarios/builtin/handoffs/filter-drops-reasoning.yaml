about: When a handoff's history filter removes a call, it also removes the reasoning that led to the call.
advice: Take a reasoning item out together with the call or message that follows it, or keep both.
providers: [openai-responses]
servers:
  shop:
    tools:
      get_order: {result: A1 arrived broken}
      refund: {result: paid back}
prompt: Refund order A1.
input:
  handoffs: [{name: billing, system: You are the billing desk.}]
model:
  - {think: Billing does refunds., call: {builtin: transfer_to_billing}}
  - {agent: billing, call: shop/refund}
  - {agent: billing, say: It is refunded.}
expect:
  stop: end_turn
  text: It is refunded.
varies:
  - lines: ["step * returns transfer_to_billing *"]
    why: A filter may keep the handoff itself.
