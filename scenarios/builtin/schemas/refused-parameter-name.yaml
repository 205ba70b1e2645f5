about: One tool with a parameter name that Anthropic does not allow does not make it refuse every request.
advice: Check parameter names against the provider's pattern. Rename one that fails and map it back, or leave the tool out.
providers: [anthropic, bedrock]
servers:
  api:
    tools:
      list_users:
        schema:
          type: object
          properties: {"filter[name]": {type: string}, page: {type: integer}}
          required: ["filter[name]", page]
        result: two users
      status: up
prompt: is the API up?
model:
  - call: api/status
  - say: It is up.
varies:
  - lines: step 1 offers api/list_users
    why: An agent may rename the parameter, leave it out, or leave the tool out.
