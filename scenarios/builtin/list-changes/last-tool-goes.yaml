about: When a server withdraws the only tool, the request still defines one, because Bedrock requires that once the history has calls.
advice: Keep toolConfig in every request of a conversation, with a placeholder if no tool is left.
providers: [bedrock]
servers:
  setup:
    get: refuse
    tools:
      finish: {result: finished, hide: finish}
prompt: finish the setup
model:
  - call: setup/finish
  - say: It is finished.
expect:
  holds: provider/tools-stay-defined
varies:
  - lines: ["* offers setup/finish", "* withdraws setup/finish"]
    why: The new list may count from the next request or from the one after.
