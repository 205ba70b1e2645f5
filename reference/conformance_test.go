package reference_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/reference"
	"github.com/mcpconform/mcpconform/reference/oauth"
)

// knownFailure wants a root allOf to reach the model, whose provider would refuse the request.
const knownFailure = "sep-2106-client-composition-keywords-preserved"

// TestInteropConformance runs the official suite's client scenarios, but for those of extensions.
func TestInteropConformance(t *testing.T) {
	released := []string{"initialize", "tools_call", "elicitation-sep1034-client-defaults", "sse-retry"}
	logins := inAuth("metadata-default metadata-var1 metadata-var2 metadata-var3 basic-cimd pre-registration",
		"token-endpoint-auth-basic token-endpoint-auth-post token-endpoint-auth-none",
		"scope-from-www-authenticate scope-from-scopes-supported scope-omitted-when-undefined scope-step-up scope-retry-limit")
	for _, suite := range []struct {
		program, revision string
		scenarios         []string
	}{
		{"@modelcontextprotocol/conformance", "", released},
		{"conformance-next", "2025-11-25", append(released, "json-schema-2020-12-preservation")},
		{"conformance-next", "2025-03-26", inAuth("2025-03-26-oauth-metadata-backcompat 2025-03-26-oauth-endpoint-fallback")},
		{"conformance-next", "2025-11-25", logins},
		{"conformance-next", "2026-07-28", logins},
		{"conformance-next", "2026-07-28", inAuth(
			"resource-mismatch offline-access-scope offline-access-not-supported authorization-server-migration metadata-issuer-mismatch",
			"iss-supported iss-not-advertised iss-supported-missing iss-wrong-issuer iss-unexpected iss-normalized")},
		{"conformance-next", "2026-07-28", []string{
			"tools_call", "request-metadata", "sep-2322-client-request-state", "http-standard-headers", "http-custom-headers",
			"http-invalid-tool-headers", "json-schema-ref-no-deref", "json-schema-2020-12-preservation",
		}},
	} {
		for _, scenario := range suite.scenarios {
			t.Run(cmp.Or(suite.revision, "released")+"/"+scenario, func(t *testing.T) {
				program := nodeProgram(t, suite.program)
				err := runConformance(t, program, scenario, suite.revision)
				// sse-retry also sets an upper bound of 200 ms on a delay, which a busy machine can miss.
				for tries := 1; err != nil && scenario == "sse-retry" && tries < 3; tries++ {
					t.Log(err)
					err = runConformance(t, program, scenario, suite.revision)
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
	}
}

func inAuth(lines ...string) (scenarios []string) {
	for _, name := range strings.Fields(strings.Join(lines, " ")) {
		scenarios = append(scenarios, "auth/"+name)
	}
	return scenarios
}

func runConformance(t *testing.T, program, scenario, revision string) error {
	out := t.TempDir()
	args := []string{program, "client", "--scenario", scenario, "-o", out, "--command", self("").Command + " conformance-client"}
	if revision != "" {
		args = append(args, "--spec-version", revision)
	}
	command := exec.CommandContext(t.Context(), "node", args...)
	command.Env, command.Dir = nodeEnviron(t), out
	output, err := command.CombinedOutput()

	// The suite exits 0 for a client that sends nothing, so its checks are counted.
	var checks []struct{ ID, Status, ErrorMessage string }
	if files, _ := filepath.Glob(filepath.Join(out, filepath.Dir(scenario), "*", "checks.json")); len(files) == 1 {
		data, _ := os.ReadFile(files[0])
		_ = json.Unmarshal(data, &checks) // no checks fail the test
	}
	passed, faults := 0, []error{}
	for _, c := range checks {
		switch {
		case c.ID == knownFailure && revision == "2026-07-28":
			check(t, c.ID, c.Status, "FAILURE")
			err = nil
		case c.Status == "SUCCESS":
			passed++
		case c.Status == "FAILURE" || c.Status == "WARNING":
			faults = append(faults, fmt.Errorf("%s %s: %s", c.Status, c.ID, c.ErrorMessage))
		}
	}
	if passed == 0 {
		faults = append(faults, errors.New("no check passed"))
	}
	if err = errors.Join(append(faults, err)...); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	t.Logf("%d checks passed", passed)
	return nil
}

// runConformanceClient is the client that the suite starts, with its server's URL.
func runConformanceClient(args []string) {
	host := reference.Host{
		FormElicitation: answering(`{"action":"accept"}`),
		DiscoverFirst:   os.Getenv("MCP_CONFORMANCE_PROTOCOL_VERSION") == "2026-07-28",
		Logger:          slog.Default(),
		// The suite expects this id, and does not fetch it.
		ClientMetadataURL: "https://conformance-test.local/client-metadata.json",
	}
	var preset struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	_ = json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &preset) // most have none
	in := reference.Input{MCP: []reference.Server{{Name: "s", URL: args[0], OAuth: oauth.Client{ID: preset.ID, Secret: preset.Secret}}}}
	result, err := runWith(context.Background(), host, &conformanceModel{}, in)
	if err != nil || result.Stop != "end_turn" || result.Servers[0].Phase != "ready" {
		log.Fatalf("%v %s %+v", err, result.Error, result.Servers)
	}
	fmt.Println(strings.Join(toolResults(result), "\n"))
}

// conformanceModel makes the calls that the scenario's context names, or else calls each tool once.
type conformanceModel struct{ *model }

func (m *conformanceModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if m.model == nil {
		m.model = script(append(conformanceCalls(r.Body), say("done"))...)
	}
	m.model.ServeHTTP(w, r)
}

func conformanceCalls(firstRequest io.Reader) (turns []string) {
	var scenario struct {
		ToolCalls []struct {
			Name      string
			Arguments json.RawMessage
		}
	}
	_ = json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &scenario) // most have none
	for _, call := range scenario.ToolCalls {
		turns = append(turns, use("s__"+call.Name, string(call.Arguments)))
	}
	if turns != nil {
		return turns
	}
	var request struct {
		Tools []struct {
			Name   string
			Schema json.RawMessage `json:"input_schema"`
		}
	}
	_ = json.NewDecoder(firstRequest).Decode(&request) // with no tools, the scenario's checks fail
	for _, tool := range request.Tools {
		arguments := map[string]string{
			"s__add_numbers":      `{"a":5,"b":3}`,
			"s__valid_tool":       `{"region":"north"}`,
			"s__json_schema_echo": fmt.Sprintf(`{"schema":%s}`, request.Tools[0].Schema),
		}
		turns = append(turns, use(tool.Name, cmp.Or(arguments[tool.Name], "{}")))
	}
	return turns
}
