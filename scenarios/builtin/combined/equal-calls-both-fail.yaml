about: Two equal calls that fail in different ways are not sent again.
advice: Give each failed call its own error result. Do not send a call again that may have run.
servers:
  dice:
    tools: {roll: rolled a four}
    faults:
      - {on: tools/call, status: 502}
      - {on: tools/call, cut: reset}
prompt: roll two dice
model:
  - calls: [dice/roll, dice/roll]
  - say: Both rolls were lost.
expect:
  should:
    requests: [{server: dice, method: tools/call, times: {max: 2}}]
varies:
  - lines: [step 1 runs *, step 1 returns *, step 2 *, outcome *]
    why: An agent may leave the second call unsent once the first has failed, or end the run.
  - lines: [model 2 messages*, model 2 input*, model 2 contents*]
    why: The calls race for the first fault.
