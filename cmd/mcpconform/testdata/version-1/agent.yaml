# How mcpconform starts your agent, once for each scenario. The keys are in docs/launching.md of mcpconform.
version: 1

# A path to the program is relative to this file. It runs in the folder that mcpconform is run from.
command: ["mcpconform", "agent"]

# The agent gets each scenario as a line of JSON on stdin, and the stubs' addresses in ANTHROPIC_BASE_URL,
# OPENAI_BASE_URL and the file that MCPCONFORM_MCP_CONFIG names. If it wants arguments instead:
# args:
#   - {each: mcp, args: [--server, "{{.server.url}}"]}
#   - "--prompt={{.prompt}}"

# The APIs that it speaks. Without this key, mcpconform finds one.
# providers: [anthropic, openai, openai-responses]

# What it can do beyond the plain loop. A scenario that needs anything else is skipped.
# features: [system, stream, max-steps, stdio]
