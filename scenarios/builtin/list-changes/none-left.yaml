about: When a server withdraws its last tool, that tool is no longer offered.
advice: Accept an empty listing as the new list. Keep the old one only when the listing fails.
servers:
  vault:
    get: refuse
    tools:
      lock: {result: locked, hide: lock}
  calc:
    tools:
      add: {result: "5", delay: 300ms} # time to take the new list in
prompt: lock the vault, then add
model:
  - call: vault/lock
  - call: calc/add
    until: relisted vault
  - say: done
expect:
  should:
    offered: [{tool: vault/lock, not: true}]
varies:
  - lines: "* withdraws vault/lock"
    why: The new list may count from the next request or from the one after.
