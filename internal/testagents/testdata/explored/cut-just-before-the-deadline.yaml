version: 1
about: A stream need not be resumed when the call's deadline is about to pass.
servers:
  shop:
    tools:
      get_shop: {}
      put_shop: {result: some text, before: [{request: ping, id: 0}]}
    faults: [{on: tools/call}, {on: tools/call, cut: resumable}]
prompt: do the task
input:
  requestTimeoutMs: 2500
model:
  - call:
      tool: shop/put_shop
      args: {type: box, properties: {a: b}, default: false}
  - calls:
      - tool: shop/put_shop
        args: {type: box, properties: {a: b}, default: false}
      - shop/put_shop
  - say: some text
