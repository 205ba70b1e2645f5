about: When one of several parallel calls fails, the model still gets the results of the others.
advice: Catch each call's failure separately and make it that call's result. Wait for all the calls, not for the first error.
servers:
  files:
    tools:
      read:
        result: "text of ${args.path}"
        cases: [{when: {path: b.txt}, error: b.txt is locked}]
prompt: read three files
model:
  - calls:
      - {tool: files/read, args: {path: a.txt}}
      - {tool: files/read, args: {path: b.txt}}
      - {tool: files/read, args: {path: c.txt}}
  - say: One is locked.
varies:
  - lines: [step 1 runs *c.txt*, step 1 returns *]
    level: should
    why: An agent that runs calls one by one may stop at the first failure.
