about: Parallel calls that are sent again in a new session may be given up when that one expires too.
advice: Limit how often one call renews the session, and give a call that reaches the limit an error result.
servers:
  calc:
    tools:
      add: {result: "5", expire: after}
prompt: work through the sums
model:
  - call: calc/add
  - calls: [calc/add, calc/add, calc/add]
  - say: done
expect:
  calls: {calc/add: {min: 1, max: 4}}
varies:
  - lines: ["step 2 r* calc/add *"]
    why: A call that met a 404 did not run. It may be sent again, or the model may be told.
  - lines: ["server calc *", "model 3 *", "result servers*"]
    why: Which call reaches the new session first is a race.
