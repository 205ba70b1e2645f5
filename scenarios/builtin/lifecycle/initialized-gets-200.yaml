about: A server that acknowledges notifications/initialized with 200 and a body, in place of 202, is used.
advice: Accept any 2xx as the acknowledgement of a notification, and ignore its body.
servers:
  calc:
    tools: {add: "5"}
    faults:
      - {on: notifications/initialized, always: true, status: 200, raw: "{}"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
atMost: should
varies:
  - lines: "*"
    level: should
    why: The specification asks for 202, but servers behind web frameworks often answer 200.
