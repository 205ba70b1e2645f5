version: 1
name: langchain-python
command: [python, "{{.dir}}/langchain_agent.py"]
providers: [openai, openai-responses]
features: [system, stream, max-steps, deadlines, stdio, sse]
reuse: true
