version: 1
name: langchain
command: [node, "{{.dir}}/langchain.mjs"]
reuse: true
providers: [anthropic, openai, openai-responses]
features: [system, stream, max-steps, deadlines, stdio, sse, mcp-2026]
