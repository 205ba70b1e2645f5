about: One tool with oneOf, anyOf or allOf at its schema's root does not make the provider refuse every request.
advice: Merge the branches of a root's oneOf, anyOf or allOf into one object schema, or leave that tool out.
servers:
  wiki:
    tools:
      get_page:
        schema:
          type: object
          oneOf:
            - {properties: {id: {type: integer}}, required: [id]}
            - {properties: {title: {type: string}}, required: [title]}
        result: the page
      move_page:
        schema:
          type: object
          properties: {id: {type: integer}}
          allOf: [{properties: {parent: {type: integer}}, required: [id, parent]}]
        result: moved
      search: three hits
prompt: search the wiki
model:
  - call: wiki/search
  - say: Three hits.
varies:
  - lines: [step 1 offers wiki/get_page, step 1 offers wiki/move_page]
    why: An agent may merge the branches or leave the tool out.
