about: When the results of the very first step make the request too long, the agent recovers from the provider's refusal. It need not drop those results.
advice: When there are no older messages to drop, shorten the newest results, and ask again.
servers:
  files:
    tools:
      read: {result: some lines, size: 70000}
prompt: read three files
input: {contextWindow: 200000}
model:
  - calls:
      - {tool: files/read, args: {path: a.txt}}
      - {tool: files/read, args: {path: b.txt}}
      - {tool: files/read, args: {path: c.txt}}
  - say: They have some lines.
    faults: [{error: overflow}]
varies:
  - lines: [step 1 returns *, step 2 *, outcome *]
    why: An agent may shorten its history in any way; a rule judges whether it goes on.
