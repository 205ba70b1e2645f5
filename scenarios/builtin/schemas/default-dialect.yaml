about: A schema without $schema is read as JSON Schema 2020-12, so a result that fits it reaches the model.
advice: Validate by JSON Schema 2020-12 unless $schema names another dialect. In Ajv that is the class Ajv2020.
servers:
  calc:
    tools:
      add:
        structured: {sum: 5, terms: [2, 3], note: exact}
        mirror: true
        outputSchema:
          type: object
          properties:
            sum: {type: integer}
            note: {type: string}
            # Draft 7 does not know prefixItems, and so allows only an empty list here.
            terms: {type: array, prefixItems: [{type: integer}, {type: integer}], items: false}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
expect:
  told: [{error: false, text: exact}]
