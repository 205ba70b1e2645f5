about: A ping on the GET stream gets an empty result.
servers:
  calc:
    listChanged: true
    tools:
      add:
        result: "5"
        until: listening calc
        before:
          - {request: ping, onGet: true}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
