about: The configured variables reach the process.
servers:
  calc:
    transport: stdio
    stdio:
      env: {CALC_MODE: "a=b c", CALC_REGION: eu}
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
