about: A server that declares only tools is not asked for resources, prompts or a log level.
servers:
  calc:
    capabilities: {tools: {}}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
