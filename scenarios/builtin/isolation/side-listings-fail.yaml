about: A server whose resources and prompts cannot be listed keeps its tools.
advice: Catch failures of the resource and prompt listings separately from tools/list, and keep the tools.
servers:
  calc:
    capabilities: {tools: {}, resources: {}, prompts: {}}
    tools: {add: "5"}
    faults:
      - {on: resources/list, always: true, error: the index is down}
      - {on: resources/templates/list, always: true, error: the index is down}
      - {on: prompts/list, always: true, error: the index is down}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    level: should
    why: An agent may drop a server that fails in part, but its tools work.
