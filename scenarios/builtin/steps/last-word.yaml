about: The last step forbids calls and asks for an answer, which then keeps its own stop.
exactOnly: true
servers:
  jobs:
    tools: {poll: still running}
prompt: wait for the job
input: {maxSteps: 2}
model:
  - call: jobs/poll
  - say: it is still running
    call: jobs/poll
expect:
  stop: end_turn
  calls: {jobs/poll: 1}
  sees: [{text: Tool budget exhausted. Answer now with what you have., step: 2, times: 1}]
