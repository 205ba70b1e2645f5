about: Two tools that need different scopes do not take them from each other.
advice: When you step up, ask for the scopes that you had and those of the challenge.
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
