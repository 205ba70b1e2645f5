about: Every effect (an action that the reference agent's loop asks its host to carry out) counts against host.budget.events.
advice: Charge host.budget.events for every effect before you carry it out, and end in an error when it is spent.
exactOnly: true
servers:
  mail:
    tools: {send: sent}
prompt: send a mail
input: {host: {budget: {events: 5}}}
model:
  - call: mail/send
  - say: Sent.
expect:
  stop: error
  steps: 1
