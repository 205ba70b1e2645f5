about: An error in answer to the request for a summary neither replaces the history nor ends the run as a success.
advice: Build the new history separately, and swap it in only after the summary has come. Never use an error's text as a summary.
servers:
  files:
    tools: {read: "text of ${args.path}"}
prompt: compare the two files
input: {contextWindow: 200000}
wants: compaction
model:
  - call: {tool: files/read, args: {path: a.txt}}
  - call: {tool: files/read, args: {path: b.txt}}
    usage: {input: 190000, output: 20}
    summary:
      faults: [{error: invalid, always: true}]
  - say: the files differ
expect:
  should: {holds: compaction/no-bad-summary}
varies:
  - lines: [step 2 returns *, step 3 is answered, outcome *]
    why: Without a summary an agent may go on with the history that it has, or stop before the model has seen the last result.
