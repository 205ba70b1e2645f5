version: 1
about: Two equal calls with one id may run as one, and are not mistaken for the call before them.
providers: openai
servers:
  shop:
    tools: {get_shop: some text}
prompt: do the task
model:
  - blocks: [{call: shop/get_shop}]
  - calls:
      - {tool: shop/get_shop, args: {name: bolt}, id: call_0}
      - {tool: shop/get_shop, args: {name: bolt}, id: call_0}
  - say: some text
atMost: should
