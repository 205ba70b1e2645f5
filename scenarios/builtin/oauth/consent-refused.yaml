about: When the user refuses a login, the agent does not keep asking, and the other server still works.
advice: Treat access_denied as final. Warn, and go on without that server.
servers:
  calc:
    oauth:
      faults:
        - {on: authorize, error: access_denied, always: true}
    tools: {add: "5"}
  docs:
    tools: {find: found}
prompt: look it up
model:
  - call: docs/find
  - say: found
varies:
  - lines: "*"
    level: should
    why: An agent may refuse to start without all of its servers, but one failed login then costs the whole run.
