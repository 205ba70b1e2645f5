version: 1
about: An answer may be lost in a reset of the stream that carried it.
servers:
  shop:
    transport: sse
    stream: {lineEnd: cr, split: bytes}
    tools: {get_shop: {}}
    faults:
      - {on: tools/call, error: the ledger is locked}
      - {on: tools/call, cut: reset}
prompt: do the task
input:
  requestTimeoutMs: 2500
model:
  - calls: [shop/get_shop, shop/get_shop]
  - {}
