about: Results that arrive in another order than their calls go to the right calls.
servers:
  jobs:
    tools:
      slow: {result: first asked, delay: 300ms}
      quick: second asked
prompt: run both
model:
  - calls: [jobs/slow, jobs/quick]
  - say: Both ran.
