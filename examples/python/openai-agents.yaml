version: 1
name: openai-agents-python
command: [python, "{{.dir}}/openai_agents.py"]
providers: [openai-responses, openai]
features: [system, stream, max-steps, deadlines, stdio, sse]
reuse: true
