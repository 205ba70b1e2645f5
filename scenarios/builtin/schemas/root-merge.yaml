about: The anyOf branches at a schema's root are merged, also those behind a $ref, and a property that has two schemas keeps both.
advice: Resolve each branch's $ref before you merge, and join the schemas of a name that several branches have with anyOf.
exactOnly: true
servers:
  wiki:
    tools:
      edit:
        schema:
          anyOf:
            - $ref: "#/$defs/rename"
            - {properties: {kind: {const: delete}, id: {type: integer}}, required: [kind, id]}
          $defs:
            rename: {properties: {kind: {const: rename}, id: {type: integer}, title: {type: string}}, required: [kind, id, title]}
        result: edited
prompt: say hello
model:
  - say: Hello there.
