name: mcpconform

on:
  push:
    branches: [main, master]
  pull_request:

permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      # Install and build your agent here. It needs no API key.
      - uses: mcpconform/mcpconform@[[.Ref]]
        with:
          args: [[.Run]]
