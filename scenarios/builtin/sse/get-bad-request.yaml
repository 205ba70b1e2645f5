about: A 400 for the optional GET stream leaves the client working over POST.
advice: If the GET is refused with any status, assume that the server has no such stream, and go on over POST.
servers:
  calc:
    listChanged: true
    tools: {add: "5"}
    faults:
      - {on: GET, always: true, status: 400}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
atMost: should
varies:
  - lines: "*"
    level: should
    why: The specification names only 405, but routers and gateways refuse the GET in other ways.
