about: A maxSteps of 1 allows exactly one step. It does not mean no steps, or no limit.
advice: Count each answer of the model, and stop once the count reaches maxSteps. Check the edge at 1.
servers:
  jobs:
    tools: {poll: still running}
prompt: wait for the job
input: {maxSteps: 1}
model:
  - call: {tool: jobs/poll, args: {try: "${step}"}}
    insist: true
    repeat: 4
  - say: the job is done
expect:
  steps: {min: 1, max: 2}
  holds: loop/step-cap
varies:
  - lines: [step 1 offers *, step 1 is answered, step 1 runs *, step 1 returns *, "* withdraws *", step 2 is answered, outcome *]
    why: The only step may be offered no tools, its calls may run or not, and an agent may ask once more for a last word.
