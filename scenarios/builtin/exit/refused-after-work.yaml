about: A run that fails after a tool has run does not end as a success with its earlier text.
advice: When a later request fails and no retry is left, report the error and exit with a status other than 0. Do not fall back to earlier text.
ownProcess: true
servers:
  mail:
    tools: {draft: drafted}
prompt: write and send the mail
model:
  - say: I will draft it first.
    call: mail/draft
  - say: Sent.
    faults: [{always: true, status: 400, message: this model is not available to you}]
expect:
  visible: true
  calls: {mail/draft: 1}
