# How mcpconform starts your agent, once for each scenario. The keys are in docs/reference/launch-keys.md of mcpconform.
version: 1
[[if .Reference]]
# This is the reference agent, so that the first run works. Put your own command here.
[[- end]]
# A path to the program is relative to this file. It runs in the folder that mcpconform is run from.
command: [[.Command]]
[[if .Route]]
# The service gets its port in PORT, and the stubs' addresses in ANTHROPIC_BASE_URL, OPENAI_BASE_URL and the file that
# MCPCONFORM_MCP_CONFIG names. If it reads other variables:
# env: {HTTP_PORT: "{{.port}}", MODEL_URL: "{{.endpoint}}", MCP_SERVERS: "{{json .mcp}}"}

# Each prompt is one request. If the service keeps a history for each chat, add its id: {{json .conversation}}.
http:
  # ready: /healthz
  path: [[.Route]]
  body: '{"prompt": {{json .prompt}}}'

# Where its answer has the text. Without this key, all of the answer is the text.
# output:
#   - {text: reply}
[[else]]
# The agent gets each scenario as a line of JSON on stdin, and the stubs' addresses in ANTHROPIC_BASE_URL,
# OPENAI_BASE_URL and the file that MCPCONFORM_MCP_CONFIG names. If it wants arguments instead:
# args:
#   - {each: mcp, args: [--server, "{{.server.url}}"]}
#   - "--prompt={{.prompt}}"

# If it reads one such line after another, and prints {"stop": ..., "text": ...} for each, one process can play many
# scenarios, which is much faster.
# reuse: true
[[end]]
# The APIs that it speaks. Without this key, mcpconform finds one.
# providers: [anthropic, openai, openai-responses, gemini, bedrock]

# What it can do beyond the plain loop. A scenario that needs anything else is skipped.
# features: [system, stream, max-steps, stdio]
