about: When a result has a binary resource, the text beside it still reaches the model.
advice: Replace a binary resource with a line that gives its address, and keep the other blocks.
servers:
  repo:
    tools:
      get_file:
        result: downloaded app.bin
        content: [{resource: "repo://app/app.bin"}]
prompt: fetch app.bin
model:
  - call: repo/get_file
  - say: Fetched.
varies:
  - lines: step 1 returns *
    level: should
    why: An agent may refuse the whole result, though the model then loses its text.
