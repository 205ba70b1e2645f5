about: Capitals and hyphens in a tool's name reach the server as it listed them.
servers:
  Issue-Tracker:
    tools:
      getIssue: issue 7
      add-comment: added
prompt: comment on issue 7
model:
  - calls: [Issue-Tracker/getIssue, Issue-Tracker/add-comment]
  - say: Commented.
