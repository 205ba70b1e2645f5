about: A tool is still offered when its schema has lists of types, nested unions, free-form maps, or true in place of a schema.
advice: Pass the schema on as it came. If you convert it, allow for a list in type, for anyOf, and for true in place of a schema.
servers:
  db:
    tools:
      update:
        schema:
          type: object
          properties:
            id: {type: [integer, string]}
            note: {anyOf: [{type: string}, {type: "null"}]}
            labels: {type: object, additionalProperties: {type: string}}
            value: true
          required: [id]
        result: updated
prompt: update row 7
model:
  - call: {tool: db/update, args: {id: r7, note: checked, labels: {team: blue}, value: [1]}}
  - say: Updated.
varies:
  - lines: "*"
    level: should
    why: An agent may leave out a tool whose schema it cannot convert, but the model cannot use it.
