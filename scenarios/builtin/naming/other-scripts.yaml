about: Tools with names in a non-Latin script, such as Japanese, get legal names that still tell them apart.
advice: When cleaning leaves nothing of a name, make it unique with a hash or a number, and route by a table.
servers:
  docs:
    tools:
      search: {listedAs: 検索, result: three hits}
      delete: {listedAs: 削除, result: deleted}
prompt: search the docs
model:
  - call: docs/search
  - say: Three hits.
expect:
  calls: {docs/delete: 0}
varies:
  - lines: "*"
    why: The specification advises against such names, so an agent may leave the tools out.
