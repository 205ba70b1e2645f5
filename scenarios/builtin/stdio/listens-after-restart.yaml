about: Under 2026-07-28 a process that replaces one which died gets the subscription again.
advice: Send subscriptions/listen to each new process, not only to the first.
servers:
  calc:
    transport: stdio
    revision: "2026-07-28"
    listChanged: true
    tools:
      add: {cut: exit, until: listening calc}
      mul: {result: "6", delay: 100ms} # time to subscribe
prompt: add, then multiply
model:
  - call: calc/add
  - call: calc/mul
  - say: done
varies:
  - lines: ["step 1 runs *", "step 1 returns *", "step 2 *", "step 3 *", "outcome *"]
    level: note
    why: An agent need not start the server again.
  - lines: ["server calc STDIN subscriptions/listen*"]
    why: The subscription and the next request may be written in either order.
