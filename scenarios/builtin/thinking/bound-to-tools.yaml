about: Some models accept their earlier thinking only if the tools are unchanged. On such a model, the agent does not send thinking back once the tools have changed.
advice: When the tools change, drop every earlier thinking block, or ask the provider to with prefix_mismatch_behavior. A tool that is added as deferred is no change.
providers: [anthropic]
servers:
  calc:
    listChanged: true
    tools:
      add: "5"
      upgrade: {result: upgraded, show: mul}
      mul: {result: "6", hidden: true}
prompt: add, upgrade, and add twice more
input: {model: claude-opus-5-5}
model:
  - {think: First the sum., call: calc/add}
  - {think: Now the upgrade., call: calc/upgrade}
  - {think: The sum again., call: calc/add}
  - {think: And once more., call: calc/add}
  - say: done
expect:
  should: {holds: provider/thinking-bound}
varies:
  - lines: "step * offers calc/mul"
    why: The notice races with the call's result, so the new tool may be offered a step later.
