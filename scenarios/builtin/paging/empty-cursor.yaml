about: Under 2026-07-28 an empty nextCursor is a cursor like any other, and not the end of the listing.
advice: Under 2026-07-28, test whether nextCursor is present, not whether it is truthy, and send an empty one back.
servers:
  calc:
    revision: "2026-07-28"
    pageSize: 1
    cursors: [""]
    tools: {sub: "1", add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
