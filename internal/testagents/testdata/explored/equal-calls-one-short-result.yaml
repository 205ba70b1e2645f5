version: 1
about: Of two equal calls, the one with a short result is not known by a part of the other's.
servers:
  shop:
    tools:
      get: {result: e, verbatim: true, cases: [{nth: 1, result: the first answer}]}
prompt: do the task
model:
  - calls: [shop/get, shop/get]
  - say: some text
