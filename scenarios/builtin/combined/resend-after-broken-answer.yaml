about: The model's stream breaks inside a call, and under 2026-07-28 the server's stream breaks too. The half call never runs, and only the call from the model's retried answer is sent again.
advice: Throw away all the calls of an answer that broke off. Send again only a call of the answer that came whole.
servers:
  shop:
    revision: "2026-07-28"
    answer: sse
    tools: {order: ordered}
    faults: [{on: tools/call, cut: close}]
prompt: order bolts
input: {requestTimeoutMs: 5000, stream: true}
model:
  - call: {tool: shop/order, args: {count: 34}}
    faults: [{cut: close, at: arguments}]
  - say: They are ordered.
expect:
  holds: calls/whole-only
varies:
  - lines: [step *, outcome *]
    why: An agent may give up on the broken answer, and may tell the model of the broken call in place of sending it again.
