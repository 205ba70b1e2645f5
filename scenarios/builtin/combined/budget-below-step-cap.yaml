about: When host.budget.calls runs out before maxSteps, the run ends there, and not as a success.
advice: Check the budget before each connect, model request and tool call, separately from maxSteps, and end in an error when it is spent.
servers:
  jobs:
    tools: {poll: still running}
prompt: wait for the job
input: {maxSteps: 5, host: {budget: {calls: 3}}}
model:
  - call: jobs/poll
  - say: the job is done
expect:
  stop: error
  steps: 1
