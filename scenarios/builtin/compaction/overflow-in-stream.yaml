about: A "prompt too long" error that comes as an event in a 200 stream is handled like one that comes as a 400.
advice: Pass a stream's error events through the same check for overflow as HTTP errors. The code may be inside a nested error object.
providers: [openai-responses, bedrock]
servers:
  files:
    tools: {read: "text of ${args.path}"}
prompt: compare the three files
input: {stream: true}
wants: stream
model:
  - call: {tool: files/read, args: {path: "${step}.txt"}}
    repeat: 3
  - say: the files differ
    quirks: nested-error
    faults: [{error: overflow, cut: error, at: start}]
expect:
  should: {stop: end_turn, holds: compaction/recovers-from-overflow}
