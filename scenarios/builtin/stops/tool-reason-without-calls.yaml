about: A stop reason that announces calls, in an answer without any, does not make the loop spin.
advice: Decide whether to go on by whether the answer has calls, not by its stop reason, and never send an empty message of results.
providers: [anthropic, openai, bedrock]
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - {say: "I will add them, take ${step}.", stop: tool_use, repeat: 20}
expect:
  holds: provider/messages-not-empty
  should: {steps: {max: 4}}
varies:
  - lines: [step * is answered, outcome *]
    why: An agent may stop, fail, or ask again a few times.
