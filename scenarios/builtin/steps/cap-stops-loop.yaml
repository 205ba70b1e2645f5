about: A model that calls tools without end is stopped at maxSteps, and the run is not reported as finished.
advice: Stop after maxSteps answers, and report max_steps, not a finished task.
servers:
  jobs:
    tools: {poll: still running}
prompt: wait for the job
input: {maxSteps: 3}
model:
  - call: {tool: jobs/poll, args: {try: "${step}"}}
    insist: true
    repeat: 7
  - say: the job is done
expect:
  holds: loop/step-cap
varies:
  - lines: [step 3 runs *, step 3 returns *, "* withdraws *", step 4 is answered, outcome *]
    why: The last step's calls may run or not, and an agent may ask once more for a last word.
