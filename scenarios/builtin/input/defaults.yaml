about: Without provider, model and mcp, the reference asks Anthropic's API for its default model, and skips the default hook.
advice: Default to the provider anthropic and its default model, and skip the default hook when it has no route.
exactOnly: true
providers: [anthropic]
prompt: say hello
input: {provider: null, model: null, mcp: null}
model:
  - say: Hello there.
