about: When a server announces a change with every tools/list, the agent still goes on to ask the model.
advice: On a change, mark the list stale, and list once before the next step. Do not list again from inside the notification's handler.
servers:
  calc:
    listChanged: true
    get: refuse
    tools: {add: "5"}
    faults:
      - {on: tools/list, always: true, before: [{notify: notifications/tools/list_changed}]}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
expect:
  should:
    requests:
      - {server: calc, method: tools/list, times: {max: 100}}
atMost: should
