about: Every effect of the reference's core counts against host.budget.events.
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
