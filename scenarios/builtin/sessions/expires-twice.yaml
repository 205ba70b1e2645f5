about: A session that replaced an expired one is itself replaced when it expires.
advice: Limit how often each call renews the session. Do not allow just one renewal for the whole run.
servers:
  calc:
    tools:
      add: {result: "5", expire: after}
      sub: "1"
      mul: {result: "6", expire: after}
      div: "0"
      pow: "8"
prompt: work through the five sums
model:
  - call: calc/add
  - call: calc/sub
  - call: calc/mul
  - call: calc/div
  - call: calc/pow
  - say: done
varies:
  - lines: ["step 2 r* calc/sub *", "step 4 r* calc/div *"]
    why: A call that met a 404 did not run. It may be sent again, or the model may be told.
