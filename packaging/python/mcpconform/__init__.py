"""The mcpconform binary, and a pytest plugin that starts it."""
