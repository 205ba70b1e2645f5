about: Arguments that are the empty string stand for an empty object.
advice: Treat empty or blank argument text as {} before you parse it.
providers: [openai, openai-responses]
atMost: should
servers:
  clock:
    tools: {now: noon}
prompt: what time is it?
model:
  - call: {tool: clock/now, rawArgs: ""}
  - say: It is noon.
varies:
  - lines: [step 1 runs *, step 1 returns *]
    level: should
    why: The empty string is not JSON, but it is what many models send for a tool without parameters.
