version: 1
install: npm install -g @openai/codex
providers: [openai-responses]
features: [system, stream, deadlines, stdio, oauth]
timeout: 60s
command: codex
args: [exec, --json, --skip-git-repo-check, {unless: turns, args: --ephemeral}, "-"]
stdin: "{{.prompt}}"
resume:
  args: [exec, resume, --last, --json, --skip-git-repo-check, "-"]
login:
  args: [mcp, login, --, "{{.server.name}}"]
workdir: scratch
env:
  CODEX_HOME: "{{.home}}/.codex"
files:
  .codex/config.toml: |
    model = {{toml .model}}
    model_provider = "mcpconform"
    {{if .system}}developer_instructions = {{toml .system}}{{end}}
    {{with .contextWindow}}model_context_window = {{.}}{{end}}
    approval_policy = "never"
    sandbox_mode = "read-only"
    web_search = "disabled"
    check_for_update_on_startup = false
    cli_auth_credentials_store = "file"
    mcp_oauth_credentials_store = "file"
    # By default it waits 1 s for its servers and then goes on without them, so a busy machine would decide verdicts.
    mcp_optional_startup_grace_ms = 0
    analytics.enabled = false
    feedback.enabled = false
    features = {plugins = false, apps = false, shell_snapshot = false}

    [model_providers.mcpconform]
    name = "mcpconform"
    base_url = {{toml .endpoint}}
    env_key = "OPENAI_API_KEY"
    wire_api = "responses"
    {{range .mcp}}
    [mcp_servers.{{toml .name}}]
    default_tools_approval_mode = "approve"
    {{with seconds $.requestTimeoutMs -}}
    tool_timeout_sec = {{.}}
    startup_timeout_sec = {{.}}
    {{end -}}
    {{if .command -}}
    command = {{toml .command}}
    args = {{toml .args}}
    env = {{toml .env}}
    {{if .cwd}}cwd = {{toml .cwd}}{{end}}
    {{- else -}}
    url = {{toml .url}}
    http_headers = {{toml .headers}}
    {{- with .oauth}}
    oauth = {client_id = {{toml .clientId}}{{with .clientSecret}}, client_secret = {{toml .}}{{end}}}
    {{- end}}
    {{- end}}
    {{end}}
output:
  - {when: {type: item.completed, item.type: agent_message}, text: item.text}
  - {when: {type: turn.completed}, stop: end_turn}
  - {when: {type: turn.failed}, stop: error, error: error.message}
