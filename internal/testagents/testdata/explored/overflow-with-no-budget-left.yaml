version: 1
about: A spent budget excuses an agent from shortening its history.
servers:
  shop:
    tools: {get_shop: {}}
  files: {}
  mail:
    tools: {get_mail: {}}
prompt: do the task
input:
  host:
    budget: {calls: 9}
model:
  - call: shop/get_shop
  - call: mail/get_mail
  - say: some text
    faults: [{error: overflow}]
