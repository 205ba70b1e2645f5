version: 1
install: npm install -g @anthropic-ai/claude-code
providers: [anthropic]
features: [system, stream, max-steps, deadlines, stdio, sse, mcp-2026, oauth]
timeout: 60s
command: claude
args:
  - --print
  - --output-format=json
  - {unless: turns, args: --no-session-persistence}
  - {if: turns, args: "--{{if .resume}}resume{{else}}session-id{{end}}={{.conversation}}"}
  - --model={{.model}}
  - --strict-mcp-config
  - --mcp-config={{.mcpConfig}}
  # Whatever is not allowed below is refused, and no classifier is asked.
  - --permission-mode=dontAsk
  # Without the __*, a server with __ in its name is read as a server and a tool.
  - {each: mcp, args: "--allowedTools=mcp__{{.server.name}}__*"}
  - {if: system, args: "--append-system-prompt={{.system}}"}
  - {if: maxSteps, args: "--max-turns={{.maxSteps}}"}
stdin: "{{.prompt}}"
# A later prompt has the same command, in which .resume is then true.
resume: {}
# It logs in only to a server that was added, and takes a client's secret only then. Its login does not ask the server
# for a 401, so `get` comes first, as a user's first session would.
login:
  terminal: true
  command: [sh, -c]
  args:
    - |
      MCP_CLIENT_SECRET=$1 claude mcp add ${1:+--client-secret} ${2:+--client-id "$2"} --transport "$3" "$0" "$4"
      claude mcp get "$0"
      claude mcp login "$0"
    - "{{.server.name}}"
    - "{{with .server.oauth}}{{.clientSecret}}{{end}}"
    - "{{with .server.oauth}}{{.clientId}}{{end}}"
    - "{{.server.type}}"
    - "{{.server.url}}"
workdir: scratch
env:
  # With a folder of its own, it does not find the user's login in the macOS keychain either.
  CLAUDE_CONFIG_DIR: "{{.home}}/.claude"
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
  CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1"
  CLAUDE_CODE_AUTO_COMPACT_WINDOW: "{{.contextWindow}}"
  MCP_TIMEOUT: "{{.requestTimeoutMs}}"
  MCP_TOOL_TIMEOUT: "{{.requestTimeoutMs}}"
  # Its default, tools behind a search, is tested with --env ENABLE_TOOL_SEARCH=true.
  ENABLE_TOOL_SEARCH: "false"
output:
  - {when: {type: result}, text: result, stop: end_turn}
  - {when: {type: result, is_error: true}, stop: error, error: result}
  - {when: {type: result, stop_reason: max_tokens}, stop: max_tokens}
  - {when: {type: result, stop_reason: refusal}, stop: refusal}
  - {when: {type: result, subtype: error_max_turns}, stop: max_steps}
