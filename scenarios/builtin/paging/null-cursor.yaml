about: A nextCursor of null, which some servers write for none, ends the listing.
advice: Treat a nextCursor of null as absent.
servers:
  calc:
    pageSize: 1
    paging: null-cursor
    tools: {sub: "1", add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
expect:
  requests:
    - {server: calc, method: tools/list, times: {max: 20}}
atMost: should
varies:
  - lines: "*"
    level: note
    why: The schema allows no null here, so a strict client may refuse the listing.
