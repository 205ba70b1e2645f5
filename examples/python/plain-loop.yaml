version: 1
name: plain-loop-python
command: [python, "{{.dir}}/plain_loop.py"]
providers: [anthropic]
features: [system, stream, max-steps, deadlines, stdio, sse, oauth]
reuse: true
