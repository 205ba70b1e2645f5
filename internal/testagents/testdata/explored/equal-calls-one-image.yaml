version: 1
about: Of two equal calls, the one with the image is known by it.
providers: anthropic
servers:
  shop:
    tools: {get_shop: {content: [{image: image/png}]}}
    faults:
      - {on: tools/call}
      - {on: tools/call}
      - on: tools/call
        raw: '{"jsonrpc":"2.0","id":${id},"result":{"content":"text"}}'
prompt: do the task
input:
  requestTimeoutMs: 2500
model:
  - calls:
      - shop/get_shop
      - {tool: shop/get_shop, args: {file: b.txt}}
      - {tool: shop/get_shop, args: {file: b.txt}}
  - say: some text
