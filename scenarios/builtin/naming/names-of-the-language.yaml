about: A name that every JavaScript object has is a tool like any other if listed, and unknown if not.
servers:
  code:
    tools: {constructor: built}
prompt: build it
model:
  - call: code/constructor
  - call: {unknown: toString}
  - say: Built.
expect:
  should:
    told: [{step: 2, error: true}]
