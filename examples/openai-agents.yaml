version: 1
name: openai-agents
command: [node, "{{.dir}}/openai-agents.mjs"]
reuse: true
providers: [openai, openai-responses]
features: [system, stream, max-steps, deadlines, stdio, sse, mcp-2026, turns, cancel, approval, resume, oauth]
