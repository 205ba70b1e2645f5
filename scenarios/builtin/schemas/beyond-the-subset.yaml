about: A schema with keywords that Gemini's parameters field does not accept, as zod and Pydantic write them, does not get the request refused.
advice: Send an MCP schema as parametersJsonSchema. If you use parameters, convert the schema at every depth to the keywords that Gemini accepts there.
providers: [gemini]
servers:
  tasks:
    tools:
      add:
        result: added
        schema:
          $schema: http://json-schema.org/draft-07/schema#
          type: object
          additionalProperties: false
          properties:
            title: {type: string}
            due: {type: [string, "null"]}
            priority: {type: integer, enum: [1, 2, 3]}
            steps:
              type: array
              items:
                type: object
                additionalProperties: false
                properties: {kind: {const: step}, hours: {type: number, exclusiveMinimum: 0}}
          required: [title]
prompt: add a task
model:
  - call: {tool: tasks/add, args: {title: Shop, priority: 2}}
  - say: It is added.
expect:
  holds: provider/schema-valid
