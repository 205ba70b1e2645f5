about: A 405 for the optional GET stream leaves the client working over POST.
servers:
  calc:
    listChanged: true
    get: refuse
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
