about: Under 2026-07-28 a tool is dropped if its x-mcp-header is empty, is used twice, or is on a number or an object.
advice: When you list the tools, keep only those whose x-mcp-header names are not empty, are unique when case is ignored, and are on a string, an integer or a boolean.
servers:
  calc:
    revision: "2026-07-28"
    tools:
      add: "5"
      empty:
        schema:
          type: object
          properties: {region: {type: string, x-mcp-header: ""}}
      repeated:
        schema:
          type: object
          properties: {from: {type: string, x-mcp-header: Region}, to: {type: string, x-mcp-header: region}}
      on_number:
        schema:
          type: object
          properties: {ratio: {type: number, x-mcp-header: Ratio}}
      on_object:
        schema:
          type: object
          properties: {place: {type: object, x-mcp-header: Place}}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
expect:
  offered:
    - {tool: calc/empty, not: true}
    - {tool: calc/repeated, not: true}
    - {tool: calc/on_number, not: true}
    - {tool: calc/on_object, not: true}
varies:
  - lines: [step 1 offers calc/empty, step 1 offers calc/repeated, step 1 offers calc/on_number, step 1 offers calc/on_object]
    why: what an agent keeps behind a search tool cannot be seen; expect judges what it shows
