about: A content block of a type that no MCP revision defines does not end the run.
advice: Give the conversion of blocks a default case that skips or describes the block, and catch a failure to decode as that call's error.
servers:
  maps:
    tools:
      locate:
        result: found the harbour
        content: [{raw: {type: map, latitude: 59.9, longitude: 10.7}}]
prompt: find the harbour
model:
  - call: maps/locate
  - say: Found.
varies:
  - lines: step 1 returns *
    why: The result is outside the schema, so an agent may refuse all of it.
