about: A call to an unknown tool gets its own result, and the call beside it still runs.
advice: Resolve each call separately. Give the unknown one an error result, and run the others.
servers:
  city:
    tools: {weather: rain}
prompt: weather and tides
model:
  - calls: [{unknown: tide_table}, city/weather]
  - say: Rain; I have no tides.
varies:
  - lines: [step 1 runs *, step 1 returns *]
    level: should
    why: An agent that runs calls one by one may stop at the first failure.
