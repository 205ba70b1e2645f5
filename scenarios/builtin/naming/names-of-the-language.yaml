about: A name that every JavaScript object has, such as constructor or toString, works as a tool if a server lists it, and is an unknown tool if not.
advice: Keep tools in a Map, or in an object without a prototype.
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
