about: With a small context window, the trigger for server-side compaction is still at least 50,000 tokens, the lowest that the provider accepts.
advice: Raise the trigger that you compute from the window to at least 50,000 tokens.
providers: [anthropic]
prompt: say hello
input: {compact: server, contextWindow: 40000, compactPrompt: Keep every file name.}
model:
  - say: hello
expect:
  stop: end_turn
  holds: provider/compaction-legal
