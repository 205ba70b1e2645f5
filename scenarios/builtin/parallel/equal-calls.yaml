about: Two equal calls in one answer each get a result.
servers:
  dice:
    tools:
      roll: {result: rolled a four, verbatim: true}
prompt: roll two dice
model:
  - calls: [dice/roll, dice/roll]
  - say: Two fours.
expect:
  told: [{call: 1}, {call: 2}]
varies:
  - lines: step 1 runs *
    level: should
    why: Some agents run equal calls once on purpose, though two rolls or two payments are not one.
