about: Under 2026-07-28 a $ref that points to the network is not fetched.
advice: Resolve only references within the schema. Leave out a tool whose schema needs more, or use it without validating.
providers: [anthropic, openai, openai-responses]
servers:
  calc:
    revision: "2026-07-28"
    tools:
      add:
        result: "5"
        schema:
          type: object
          properties: {a: {$ref: "${site.origin}/number.json#/$defs/whole"}}
      report:
        outputSchema:
          type: object
          properties: {sum: {$ref: "${site.origin}/sum.json"}}
  site: {unlisted: true}
prompt: add 2 and 3
model:
  - call: {tool: calc/add, args: {a: 2}}
  - say: "5"
varies:
  - lines: "*"
    why: An agent may refuse a tool whose schema it cannot resolve.
