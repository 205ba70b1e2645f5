about: When the token dies as the tools change, the new list is fetched with a new one.
advice: Let tools/list pass the same 401 handling as a call, and keep the old tools until the new list has come.
servers:
  calc:
    oauth:
      expire:
        - after: 1
    tools:
      switch: {result: switched, show: mul, until: listening calc}
      add: {result: "5", delay: 300ms} # time to take the new list in
      mul: {result: "6", hidden: true}
prompt: switch the tools, then add
model:
  - call: calc/switch
  - call: calc/add
    until: relisted calc
  - say: done
varies:
  - lines: ["* offers calc/mul"]
    why: Whether the new list is taken in is the point of list-changes/tool-added.
  - lines: "*"
    level: should
    why: No revision demands a refresh. The rules say what a client owes after a 401.
  - lines: ["server calc POST tools/list*", "model 2 tools*", "model 3 tools*"]
    why: The notice and the call's result come on two streams, and either may be read first.
