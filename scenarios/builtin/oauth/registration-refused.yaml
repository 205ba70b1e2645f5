about: When the registration is refused, the other server still works.
advice: Catch a refused registration, say why it was refused, and go on without that server.
servers:
  calc:
    oauth:
      faults:
        - {on: register, error: invalid_redirect_uri, always: true}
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
