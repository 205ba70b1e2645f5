about: When the tools change a second time, the agent lists them again, as it did the first time.
advice: Keep the handler for the whole run, and let each notification mark the list as stale again.
servers:
  calc:
    get: refuse
    tools:
      switch: {result: switched, show: mul}
      again: {result: switched again, show: div}
      add: {result: "5", delay: 300ms} # time to take the new list in
      mul: {result: "6", hidden: true}
      div: {result: "2", hidden: true}
prompt: switch the tools twice
model:
  - call: calc/switch
  - call: {tool: calc/add, args: {round: 1}}
    until: relisted calc
  - call: calc/again
  - call: {tool: calc/add, args: {round: 2}}
  - say: done
expect:
  should:
    offered: [calc/mul, calc/div]
varies:
  - lines: ["* offers calc/mul", "* offers calc/div"]
    why: A new list may count from the next request or from the one after.
