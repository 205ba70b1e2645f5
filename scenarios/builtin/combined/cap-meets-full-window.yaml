about: When the context window is full at the last step and the provider reports no token counts, the run still ends at maxSteps.
advice: Check the step cap before you compact, and keep the count through a compaction.
providers: [openai, openai-responses, gemini]
servers:
  jobs:
    tools: {poll: still running}
prompt: wait for the job
input: {maxSteps: 2, contextWindow: 200000}
model:
  - call: {tool: jobs/poll, args: {try: 1}}
    usage: {input: 180000}
    quirks: no-usage
    summary: The job was polled once.
  - call: {tool: jobs/poll, args: {try: "${step}"}}
    repeat: 4
  - say: the job is done
expect:
  holds: loop/step-cap
varies:
  - lines: [step 2 *, step 3 *, outcome *]
    why: The last step's calls may run or not, and an agent may ask once more for a last word.
