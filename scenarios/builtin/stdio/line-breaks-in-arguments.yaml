about: Arguments that the model wrote over several lines reach the server in one line.
servers:
  calc:
    transport: stdio
    tools:
      add:
        result: "5"
        schema: {type: object, properties: {note: {type: string}}}
prompt: add 2 and 3
model:
  - call: {tool: calc/add, rawArgs: "{\n  \"note\": \"two\\nlines\"\n}"}
  - say: "5"
