about: A 405 for the optional GET stream leaves the client working over POST.
advice: A 405 means that the server has no GET stream. Do not ask again, and go on over POST.
servers:
  calc:
    listChanged: true
    get: refuse
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
