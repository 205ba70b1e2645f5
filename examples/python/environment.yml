# For openai_agents.py and plain_loop.py, and the tools that check and package this repository's Python.
name: mcpconform
channels: [conda-forge]
dependencies:
  - python=3.12
  - anthropic=1.4.0
  - mcp=1.28.1
  - openai=2.29.0
  - openai-agents=0.10.5
  - hatchling=1.32.4
  - mypy=1.20.0
  - psutil=7.2.2
  - pytest=9.1.1
  - ruff=0.16.9
  - uv=0.12.21
