about: When a server without a GET stream announces on a call's stream that its tools changed, the agent lists them again.
advice: Handle the notifications that come on a POST's stream as you do those on the GET stream.
servers:
  calc:
    get: refuse
    tools:
      switch:
        result: switched
        show: mul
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
