about: Under 2026-07-28 a client that polls a listing slows down when the server fails.
advice: List again only when you need the tools. If you poll, add jitter, and wait longer after each failure.
servers:
  calc:
    revision: "2026-07-28"
    ttl: 25ms
    tools:
      add: {result: "5", delay: 1s} # time for 40 polls
    faults:
      - {on: tools/list, skip: 3, always: true, error: Try again later}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
expect:
  requests:
    - {server: calc, method: tools/list, times: {max: 25}}
varies:
  - lines: ["step 1 returns *", "step 2 *", "outcome *"]
    level: should
    why: An agent that lists before each step may meet the failure.
