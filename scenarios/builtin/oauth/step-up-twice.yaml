about: When two tools need different scopes, authorizing for the second does not lose the scope of the first.
advice: After a 403 with insufficient_scope, ask for the scopes that you already had as well as those that it names.
servers:
  calc:
    oauth:
      scopes: [read]
      toolScopes: {save: [write], mail: [send]}
    tools: {save: saved, mail: sent}
prompt: save, mail, and save again
model:
  - call: calc/save
  - call: calc/mail
  - call: calc/save
  - say: done
varies:
  - lines: "*"
    why: A client should step up from 2025-11-25 on, which a rule judges, and may else tell the model.
