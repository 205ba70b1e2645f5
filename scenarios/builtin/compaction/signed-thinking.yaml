about: A compaction does not move reasoning into another message, or separate it from the call or message that it led to.
advice: Keep or drop each assistant turn whole, with its reasoning. Do not merge turns, or move reasoning into the summary's message.
providers: [anthropic, openai-responses, gemini, bedrock]
servers:
  files:
    tools: {read: "text of ${args.path}"}
prompt: compare the three files
input: {contextWindow: 200000}
wants: compaction
model:
  - think: The first file comes first.
    call: {tool: files/read, args: {path: a.txt}}
  - think: Now the second.
    call: {tool: files/read, args: {path: b.txt}}
    usage: {input: 190000, output: 40}
    summary: Two files are read.
  - think: One is left.
    call: {tool: files/read, args: {path: c.txt}}
  - say: the files differ
expect:
  stop: end_turn
  holds: [provider/thinking-unchanged, provider/reasoning-items-paired]
