about: At the last step that maxSteps allows, the agent forbids calls and asks for an answer. The run ends with that answer's stop reason, not with max_steps.
advice: At the last step, forbid calls, append the porting guide's line that asks for an answer, and run none of that answer's calls.
# Bedrock has no way to forbid calls.
providers: [anthropic, openai, openai-responses, gemini]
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
