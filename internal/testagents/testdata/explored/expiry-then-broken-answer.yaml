version: 1
about: A call in an answer that broke off is no cause to renew a session.
servers:
  shop:
    tools: {get_shop: {}}
    faults: [{on: tools/call, skip: 1, times: 2, expire: after}]
  files:
    tools: {scan_files: {}}
prompt: do the task
input:
  stream: true
model:
  - calls: [shop/get_shop, shop/get_shop]
  - blocks: [{call: shop/get_shop}, {call: shop/get_shop}]
  - call: files/scan_files
    faults: [{cut: reset, instead: [{call: shop/get_shop}]}]
  - say: some text
