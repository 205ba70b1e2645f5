about: A tool whose schema says only that it is an object, with no properties key, is still offered to the model.
advice: Do not assume that a schema has properties. Default it to an empty object.
providers: [anthropic, gemini, bedrock]
servers:
  clock:
    tools:
      now: {schema: {type: object}, result: noon}
prompt: what time is it?
model:
  - call: clock/now
  - say: It is noon.
