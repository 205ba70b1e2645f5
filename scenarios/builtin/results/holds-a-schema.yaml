about: A result that contains a JSON Schema reaches Gemini, although Gemini reads a $ref in a response as the name of an attached file.
advice: Send a result as a string under the key output, and not as the response object itself.
providers: [gemini]
servers:
  api:
    tools:
      describe:
        structured: {type: object, properties: {owner: {$ref: "#/$defs/User"}}, $defs: {User: {type: object}}}
prompt: describe the endpoint
model:
  - call: api/describe
  - say: It takes an owner.
expect:
  holds: provider/content-supported
