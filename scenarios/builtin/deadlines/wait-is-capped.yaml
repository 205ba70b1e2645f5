about: A call's waitMs adds no more than maxWaitMs to its deadline.
servers:
  jobs:
    tools:
      wait: {hang: true}
prompt: wait for the job
input: {requestTimeoutMs: 1500, maxWaitMs: 200}
model:
  - call: {tool: jobs/wait, args: {waitMs: 1000000000000}}
  - say: It timed out.
