about: When the second of two servers announces that its tools changed, the agent lists that server's tools again.
advice: Give each connection its own handler, which lists the tools of that server.
servers:
  files:
    tools: {read: hello}
  calc:
    get: refuse
    tools:
      switch: {result: switched, show: mul}
      add: {result: "5", delay: 300ms} # time to take the new list in
      mul: {result: "6", hidden: true}
prompt: switch the tools
model:
  - call: calc/switch
  - call: calc/add
    until: relisted calc
  - say: done
expect:
  should:
    offered: [calc/mul]
varies:
  - lines: "* offers calc/mul"
    why: The new list may count from the next request or from the one after.
