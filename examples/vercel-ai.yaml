version: 1
name: vercel-ai
command: [node, "{{.dir}}/vercel-ai.mjs"]
reuse: true
providers: [anthropic, openai, openai-responses, gemini, bedrock]
features: [system, stream, max-steps, deadlines, stdio, sse, mcp-2026]
