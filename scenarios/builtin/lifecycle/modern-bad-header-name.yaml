about: Under 2026-07-28 a tool whose x-mcp-header is not a header name is dropped, and the others are kept.
advice: Check each x-mcp-header against the syntax of header names when you list the tools, and drop only the tool that fails.
servers:
  calc:
    revision: "2026-07-28"
    tools:
      add: "5"
      inject:
        schema:
          type: object
          properties:
            region: {type: string, x-mcp-header: "Region: eu\r\nX-Admin"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
expect:
  offered:
    - {tool: calc/inject, not: true}
varies:
  - lines: step 1 offers calc/inject
    why: what an agent keeps behind a search tool cannot be seen; expect judges what it shows
