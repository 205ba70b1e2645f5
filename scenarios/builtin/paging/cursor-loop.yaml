about: A listing whose last page points back to an earlier one is given up.
advice: Remember the cursors that you have sent, or limit the number of pages, and stop at a repeat.
servers:
  calc:
    pageSize: 1
    paging: loop
    tools: {sub: "1", add: "5"}
prompt: say hello
model:
  - say: hello
atMost: should
varies:
  - lines: "*"
    why: The agent may keep the pages that it has, go on without the server, or stop with an error.
