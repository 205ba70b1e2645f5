version: 1
install: npm install -g opencode-ai
providers: [anthropic, openai, openai-responses]
features: [system, stream, max-steps, deadlines, stdio, sse, approval, resume, oauth]
timeout: 90s
command: opencode
args: [run, --format=json]
# As an argument, the prompt would gain quotes.
stdin: "{{.prompt}}"
acp: {args: [acp]}
login:
  args: [mcp, auth, "{{.server.name}}"]
workdir: scratch
env:
  OPENCODE_CONFIG: "{{.home}}/opencode.json"
  OPENCODE_MODELS_PATH: "{{.home}}/models.json"
  OPENCODE_DISABLE_AUTOUPDATE: "1"
  OPENCODE_DISABLE_MODELS_FETCH: "1"
  OPENCODE_DISABLE_DEFAULT_PLUGINS: "1"
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1"
  OPENCODE_DISABLE_PROJECT_CONFIG: "1"
  OPENCODE_DISABLE_FFF: "1"
  OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER: "1"
  OPENCODE_DB: "{{if not .state}}:memory:{{end}}"
  npm_config_offline: "true"
files:
  # Without these two, it spends seconds of each start on installing its plugin library.
  .config/opencode/node_modules/.keep: ""
  .config/opencode/package-lock.json: '{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}'
  # Its catalogue of other providers' models takes time to load.
  models.json: "{}"
  opencode.json: |
    {
      "model": {{json (print "mcpconform/" .model)}},
      "enabled_providers": ["mcpconform"],
      "share": "disabled",
      "snapshot": false,
      "provider": {"mcpconform": {
        {{- if eq .provider "anthropic"}}
        "npm": "@ai-sdk/anthropic",
        "options": {"baseURL": {{json (print .endpoint "/v1")}}, "apiKey": "{env:ANTHROPIC_API_KEY}"},
        {{- else}}
        "npm": "@ai-sdk/{{if eq .provider "openai"}}openai-compatible{{else}}openai{{end}}",
        "options": {"baseURL": {{json .endpoint}}, "apiKey": "{env:OPENAI_API_KEY}"},
        {{- end}}
        "models": { {{- json .model}}: {
          "modalities": {"input": ["text", "image", "pdf"], "output": ["text"]},
          "limit": {"context": 200000, "output": 32000}
        }}
      }},
      "agent": {"build": {
        {{- if .system}}"prompt": {{json .system}}, {{end}}
        {{- if .maxSteps}}"steps": {{.maxSteps}}, {{end}}"mode": "primary"
      }},
      "permission": {"*": "deny"{{range .mcp}}, {{json (print .name "_*")}}: "{{if $.approve}}ask{{else}}allow{{end}}"{{end}}, "invalid": "allow", "doom_loop": "allow"},
      {{- if .acp}}{{/* The servers come by the protocol, which has no place for a time limit. */}}
      "experimental": { {{- with .requestTimeoutMs}}"mcp_timeout": {{.}}{{end -}} }
      {{- else}}
      "mcp": {
        {{- range $i, $server := .mcp}}{{if $i}},{{end}}
        {{json .name}}: { {{- with $.requestTimeoutMs}}"timeout": {{.}}, {{end}}{{if .command -}}
          "type": "local", "command": [{{json .command}}{{range .args}}, {{json .}}{{end}}],
          {{- if .cwd}} "cwd": {{json .cwd}},{{end}} "environment": {{json .env}}}
        {{- else -}}
          "type": "remote", "url": {{json .url}},
          {{- if $.callbackPort}} "oauth": {
            {{- with .oauth}}"clientId": {{json .clientId}}, {{with .clientSecret}}"clientSecret": {{json .}}, {{end}}{{end -}}
            "callbackPort": {{$.callbackPort}}},{{end}} "headers": {{json .headers}}}
        {{- end}}
        {{- end}}
      }
      {{- end}}
    }
output:
  - {when: {type: text}, text: part.text, joinBy: part.messageID}
  - {when: {type: step_finish}, stop: end_turn}
  - {when: {type: step_finish, part.reason: length}, stop: max_tokens}
  - {when: {type: step_finish, part.reason: content-filter}, stop: refusal}
  - {when: {type: error}, stop: error, error: error.data.message}
