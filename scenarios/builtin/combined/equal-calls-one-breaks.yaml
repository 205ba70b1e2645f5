about: Of two equal calls, the one that is answered gives the model its result although the other's connection broke.
advice: Track each call by its id, not by its tool and arguments, and catch its failure separately from the others.
servers:
  dice:
    tools:
      roll: {result: rolled a four, content: [{raw: {type: text, text: a fair die}}]}
    faults: [{on: tools/call, cut: reset}]
prompt: roll two dice
model:
  - calls: [dice/roll, dice/roll]
  - say: One roll was lost.
expect:
  calls: {dice/roll: {max: 2}}
varies:
  - lines: [step 1 runs *, step 1 returns *, step 2 *, outcome *]
    why: Either call may be the one that breaks, and an agent may then leave the other unsent.
  - lines: [model 2 messages*, model 2 input*, model 2 contents*]
    why: The calls race for the first fault.
