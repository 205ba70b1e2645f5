# For langchain_agent.py. On conda-forge, LangChain cannot be installed beside a current OpenAI Agents SDK.
name: mcpconform-langchain
channels: [conda-forge]
dependencies:
  - python=3.12
  - langchain=1.2.13
  - langchain-core=1.2.20
  - langchain-openai=1.1.11
  - langgraph=1.1.3
  - mcp=1.28.1
  - openai=2.29.0
