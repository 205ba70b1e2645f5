about: An answer that stops for compaction is sent back, and the task goes on.
advice: Treat the stop reason "compaction" as a pause. Append the answer and ask again.
providers: [anthropic]
servers:
  files:
    tools: {read: text of a.txt}
prompt: read a.txt
input: {compact: server}
model:
  - call: files/read
  - {compaction: The file is read., stop: compaction}
  - say: it holds one line
expect:
  stop: end_turn
  text: it holds one line
