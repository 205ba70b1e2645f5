about: Optional parameters that the model leaves out do not reach the server as nulls.
servers:
  docs:
    tools:
      search:
        schema:
          type: object
          properties: {query: {type: string}, limit: {type: integer}, language: {type: string}}
          required: [query]
        result: three hits
prompt: search the docs
model:
  - call: {tool: docs/search, args: {query: lamps}}
  - say: Three hits.
