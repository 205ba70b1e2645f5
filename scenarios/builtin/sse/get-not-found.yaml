about: A 404 for the optional GET stream of a server without sessions leaves the client working over POST.
advice: A 404 means an expired session only if the request had a session id. Otherwise go on without the GET stream.
servers:
  calc:
    stateless: true
    listChanged: true
    tools: {add: "5"}
    faults:
      - {on: GET, always: true, status: 404}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
atMost: should
varies:
  - lines: "*"
    level: should
    why: The specification names only 405, but routers and gateways refuse the GET in other ways.
