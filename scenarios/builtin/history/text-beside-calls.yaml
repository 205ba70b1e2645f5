about: What the model says before, between and after its calls goes back to it.
servers:
  files:
    tools: {read: "text of ${args.path}"}
prompt: compare the files
model:
  - blocks:
      - say: First I read one file.
      - call: {tool: files/read, args: {path: first.txt}}
      - say: Then I read the other.
      - call: {tool: files/read, args: {path: second.txt}}
  - say: the files differ
expect:
  should: {holds: history/keeps-text}
