about: Under 2026-07-28 a page that may be cached is not taken for another page.
advice: Make the cursor part of the key under which you cache a page.
servers:
  calc:
    revision: "2026-07-28"
    ttl: 5m
    pageSize: 1
    tools: {sub: "1", mul: "6", add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
