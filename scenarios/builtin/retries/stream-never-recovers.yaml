about: Answers that begin well and then break count as attempts too, so the agent gives up.
prompt: say hello
model:
  - say: hello there, how are you today
    faults: [{cut: reset, at: text, always: true}]
expect:
  stop: error
  holds: retries/bounded
