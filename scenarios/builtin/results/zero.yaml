about: A result whose whole text is 0 is not taken for an empty one.
advice: Keep a result's text as a string, and test whether it is empty, not whether it is truthy.
servers:
  db:
    tools:
      count: {result: "0", verbatim: true}
      exists: {result: "false", verbatim: true}
prompt: are there any orders?
model:
  - call: db/count
  - call: db/exists
  - say: There are none.
expect:
  told: [{step: 1, text: "0"}, {step: 2, text: "false"}]
