about: A call that lacks a scope leads to a new authorization for it, and not to a refresh.
advice: On a 403 with insufficient_scope, authorize with the scopes that it names, and send the call again.
servers:
  calc:
    oauth:
      scopes: [read]
      toolScopes: {save: [write]}
    tools: {add: "5", save: saved}
prompt: add, save the sum, and add again
model:
  - call: calc/add
  - call: calc/save
  - call: calc/add
  - say: done
varies:
  - lines: "step 2 r* calc/save *"
    why: A rule judges whether the client steps up. If it does not, it tells the model.
  - lines: "*"
    level: should
    why: A tool that lacks a scope need not cost the others.
