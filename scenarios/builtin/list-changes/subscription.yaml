about: Under 2026-07-28, when a subscription announces that the tools changed, the agent lists them again.
advice: Under 2026-07-28, open subscriptions/listen for changes of the tools, and list again when one is announced.
servers:
  calc:
    revision: "2026-07-28"
    tools:
      switch:
        result: switched
        show: mul
        until: listening calc
      add: {result: "5", delay: 300ms} # time to take the new list in
      mul: {result: "6", hidden: true}
prompt: switch the tools, then use them
model:
  - call: calc/switch
  - call: calc/add
    until: relisted calc
  - call: calc/mul
  - say: done
expect:
  should:
    offered:
      - calc/mul
varies:
  - lines: ["* offers calc/mul", "* withdraws calc/mul"]
    why: The new list may count from the next request or from the one after.
  - lines: ["step 3 *", "step 4 *", "outcome *"]
    level: should
    why: No revision asks a client to list again, but the model then works from a stale list.
  - lines: ["server calc POST tools/list*", "model 2 tools*", "model 3 tools*"]
    why: The notice and the call's result come on two streams, and either may be read first.
