about: A server that the model connected is still there after a compaction, and the summary's message names it.
advice: Keep connections separate from the history, and name the connected servers in the message that holds the summary.
exactOnly: true
servers:
  docs:
    unlisted: true
    tools: {search: three hits}
  vm:
    unlisted: true
    tools: {boot: booted}
prompt: search the docs, then boot
input: {dynamicMcp: true, contextWindow: 200000}
model:
  - calls:
      - {builtin: mcp_connect, args: {name: docs, server: {url: "${docs.url}"}}}
      - {builtin: mcp_connect, args: {name: vm, server: {url: "${vm.url}"}}}
  - call: docs/search
    usage: {input: 190000, output: 20}
    summary: The docs are searched.
  - call: vm/boot
  - say: Both are done.
expect:
  compactions: 1
  calls: {vm/boot: 1}
  sees: [{text: "(their tools are <name>__<tool>): docs, vm."}]
  requests: [{server: vm, method: initialize, times: 1}]
