about: A run that maxSteps ended is not reported as finished, even if the model wrote text beside its last calls.
advice: Choose the outcome by why the loop ended, not by whether there is some text to show.
servers:
  jobs:
    tools: {poll: still running}
prompt: wait for the job
input: {maxSteps: 2}
model:
  - say: Let me look again.
    call: {tool: jobs/poll, args: {try: "${step}"}}
    repeat: 5
    insist: true
  - say: the job is done
expect:
  holds: [loop/step-cap, outcome/reports-cap]
varies:
  - lines: [step 2 runs *, step 2 returns *, "* withdraws *", step 3 is answered, outcome *]
    why: The last step's calls may run or not, and an agent may ask once more for a last word.
