about: Under 2026-07-28 a tool is dropped if its x-mcp-header is under items, anyOf or a $ref.
advice: Look for x-mcp-header in the whole schema, and drop a tool that has one anywhere but on a path of properties.
servers:
  calc:
    revision: "2026-07-28"
    tools:
      add: "5"
      in_items:
        schema:
          type: object
          properties: {regions: {type: array, items: {type: string, x-mcp-header: Region}}}
      in_any_of:
        schema:
          type: object
          properties: {region: {anyOf: [{type: string, x-mcp-header: Region}, {type: "null"}]}}
      behind_ref:
        schema:
          type: object
          properties: {region: {$ref: "#/$defs/region"}}
          $defs: {region: {type: string, x-mcp-header: Region}}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
expect:
  offered:
    - {tool: calc/in_items, not: true}
    - {tool: calc/in_any_of, not: true}
    - {tool: calc/behind_ref, not: true}
varies:
  - lines: [step 1 offers calc/in_items, step 1 offers calc/in_any_of, step 1 offers calc/behind_ref]
    why: what an agent keeps behind a search tool cannot be seen; expect judges what it shows
