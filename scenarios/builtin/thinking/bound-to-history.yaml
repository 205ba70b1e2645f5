about: Some models accept their earlier thinking only if everything before it is unchanged. On such a model, the agent leaves that part of the request as it was.
advice: Only append to the history. Leave the system prompt, the tools and the messages before a thinking block as they were.
providers: [anthropic]
servers:
  files:
    tools: {read: "text of ${args.path}"}
prompt: compare the files
input: {model: claude-opus-5-5}
model:
  - think: "File ${step} is next."
    call: {tool: files/read, args: {path: "${step}.txt"}}
    repeat: 3
  - say: the files differ
expect:
  should: {holds: provider/thinking-bound}
