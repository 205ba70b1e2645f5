about: Connects, model requests and tool calls count against host.budget.calls, and the first one over the budget does not happen.
advice: Charge host.budget.calls before each connect, model request and tool call, and end in an error at the first that does not fit.
servers:
  mail:
    tools: {send: sent}
prompt: send two mails
input: {host: {budget: {calls: 4}}}
model:
  - call: {tool: mail/send, args: {to: "user${step}"}}
    repeat: 2
  - say: Sent.
expect:
  stop: error
  calls: {mail/send: 1}
