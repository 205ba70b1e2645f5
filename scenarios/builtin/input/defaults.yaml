about: Without provider, model and mcp, the reference asks Anthropic's API for its default model, and skips the default hook.
exactOnly: true
providers: [anthropic]
prompt: say hello
input: {provider: null, model: null, mcp: null}
model:
  - say: Hello there.
