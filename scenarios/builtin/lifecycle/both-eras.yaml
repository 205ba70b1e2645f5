about: With a server that accepts both server/discover and initialize, the client uses one of the two ways, not a mixture.
advice: Choose the way once for each server. After server/discover succeeds, send no initialize; after initialize, send none of the 2026-07-28 metadata.
servers:
  calc:
    revision: "2026-07-28"
    bothEras: true
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
