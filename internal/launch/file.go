package launch

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/rules"
	"github.com/mcpconform/mcpconform/internal/suggest"
	"github.com/mcpconform/mcpconform/internal/yamlfile"
	"github.com/mcpconform/mcpconform/scenarios"
)

//go:embed presets/*.yaml
var presets embed.FS

const formatVersion = 1

var providers = registry.Names()

// launchFile says how to start an agent. Its command, args, env, files, stdin and workdir are Go templates.
type launchFile struct {
	// Version is the version of the format, 1.
	Version int `yaml:"version" required:"true"`
	// Name is what reports call the agent. Default: the file's path.
	Name string `yaml:"name"`
	// Install is a command to suggest when the program is missing.
	Install string `yaml:"install"`
	// Providers are the APIs that the agent speaks. Default: the kit finds one by trying.
	Providers []string `yaml:"providers"`
	// Features are the agent's features, or `all`. A scenario that needs another is skipped.
	Features []string `yaml:"features"`
	// Model is the model to name in the run input. `--model` overrides it. Default: the kit's model for the API.
	Model string `yaml:"model"`
	// Models gives a model for each API, in place of `model`.
	Models map[string]string `yaml:"models"`
	// Timeout is the agent's time limit for a scenario, such as `90s`.
	Timeout time.Duration `yaml:"timeout"`
	// Reuse says that the agent takes one run input after another, so that one process plays many scenarios. `--reuse=false` overrides it.
	Reuse bool `yaml:"reuse"`
	// Command is the program, or a list of it and its first arguments. A relative path to the program starts at the file's folder.
	Command []string `yaml:"command" required:"true"`
	// Args are more arguments.
	Args []argument `yaml:"args"`
	// Env sets more variables. One whose template comes out empty is not set.
	Env map[string]string `yaml:"env"`
	// Stdin is what to write to stdin, and `""` is nothing. Default: the run input.
	Stdin *string `yaml:"stdin"`
	// Files are files to write before the start, by their path inside the scratch home.
	Files map[string]string `yaml:"files"`
	// Workdir is `scratch` for an empty folder, or a path from the file's folder. Default: your working directory.
	Workdir string `yaml:"workdir"`
	// Output says how to read the answer. Default: the last line if it is a JSON object with `stop`, or else all of stdout.
	Output []outputRule `yaml:"output"`
	// Protocol drives the agent by the Agent Client Protocol.
	Protocol string `yaml:"protocol" oneof:"acp"`
	// ACP is the command to drive by the Agent Client Protocol in conversations only.
	ACP *acpCommand `yaml:"acp"`
	// Resume is the command for each prompt after the first.
	Resume *laterCommand `yaml:"resume"`
	// Login is a command that runs first, once for each server that asks for a login. The kit follows the URL that it prints.
	Login *loginCommand `yaml:"login"`
	// HTTP makes the agent a service, which gets each prompt as a request.
	HTTP *request `yaml:"http"`
	// Finish is a tool of the agent's own that ends a run. The model calls it in place of a final text.
	Finish string `yaml:"finish"`
	// Waive lists the rules that the agent breaks on purpose. A breach of one is a note.
	Waive []waiver `yaml:"waive"`

	dir       string // the file's folder; empty for a preset
	positions *yamlfile.Positions
}

// laterCommand is the command for each prompt but the first.
type laterCommand struct {
	// Command is the program and its first arguments. Default: those of the first prompt.
	Command []string `yaml:"command"`
	// Args are more arguments. Default: the first prompt's, unless `command` is given here.
	Args []argument `yaml:"args"`
	// Stdin is what to write to stdin. Default: as for the first prompt.
	Stdin *string `yaml:"stdin"`
}

// acpCommand starts the agent for a conversation by the Agent Client Protocol. A single prompt uses the main command.
type acpCommand struct {
	// Command is the program and its first arguments. Default: the main command.
	Command []string `yaml:"command"`
	// Args are more arguments.
	Args []argument `yaml:"args"`
}

// loginCommand logs the agent in to the server that its templates know as `.server`. It has the agent's variables, files and folder.
type loginCommand struct {
	// Command is the program and its first arguments. Default: the main command.
	Command []string `yaml:"command" shorthand:"true"`
	// Args are more arguments.
	Args []argument `yaml:"args"`
	// Terminal makes its stdin a terminal, for a command that insists on one. Not on Windows.
	Terminal bool `yaml:"terminal"`
}

// waiver is a rule that the agent breaks on purpose.
type waiver struct {
	// Rule is the rule's id.
	Rule string `yaml:"rule" required:"true"`
	// Reason is shown with the note.
	Reason string `yaml:"reason" required:"true"`
}

// argument is one argument, or a group that is given under a condition or once for each server.
type argument struct {
	// Args are the arguments of the group. A plain text in place of the group is one argument.
	Args []string `yaml:"args" shorthand:"true" required:"true"`
	// If names a field of the run input. The group is given only if that field is set.
	If string `yaml:"if"`
	// Unless names a field of the run input. The group is given only if that field is not set.
	Unless string `yaml:"unless"`
	// Each gives the group once for each server, which its templates know as `.server`.
	Each string `yaml:"each" oneof:"mcp"`
}

// Presets returns the names of the built-in launch files, sorted.
func Presets() []string {
	entries, _ := presets.ReadDir("presets") // embedded, so it is there
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".yaml")
	}
	return names
}

// Load returns the preset of that name, or else reads a launch file.
func Load(nameOrFile string) (*Spec, error) {
	f := &launchFile{}
	var err error
	switch {
	case slices.Contains(Presets(), nameOrFile):
		data, _ := presets.ReadFile("presets/" + nameOrFile + ".yaml")
		f.positions, err = yamlfile.Decode("preset "+nameOrFile, data, f)
	case !exists(nameOrFile) && !strings.ContainsAny(nameOrFile, `./\`):
		return nil, fmt.Errorf("the agent %q is neither a preset nor a launch file (a command goes after --); %s",
			nameOrFile, suggest.Hint(nameOrFile, Presets()))
	default:
		if f.dir, err = filepath.Abs(filepath.Dir(nameOrFile)); err == nil {
			f.positions, err = yamlfile.Read(nameOrFile, f, formatVersion)
		}
		if err != nil && !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(nameOrFile))) {
			err = fmt.Errorf("%w\n--agent takes a preset or a launch file; a command goes after --", err)
		}
	}
	if err != nil {
		return nil, err
	}
	if err := f.check(); err != nil {
		return nil, err
	}
	spec := &Spec{
		Name: cmp.Or(f.Name, nameOrFile), Providers: f.Providers, Features: f.Features,
		Model: map[string]string{}, Timeout: f.Timeout, Finish: f.Finish, Waived: map[string]string{}, Reuse: f.Reuse, file: f,
	}
	for i, w := range f.Waive {
		if err := rules.CheckID(w.Rule); err != nil {
			return nil, f.errorf(yamlfile.Path{"waive", i, "rule"}, "waive names %w", err)
		}
		spec.Waived[w.Rule] = w.Reason
	}
	if f.Protocol != "" {
		if err := spec.UseACP(); err != nil {
			return nil, f.errorf(yamlfile.Path{"protocol"}, "%w", err)
		}
	}
	if f.Reuse {
		if err := spec.CannotLoop(); err != nil {
			return nil, f.errorf(yamlfile.Path{"reuse"}, "%w", err)
		}
	}
	if slices.Contains(f.Features, "all") {
		spec.Features = scenarios.FeatureNames()
	}
	for _, provider := range providers {
		if model := cmp.Or(f.Models[provider], f.Model); model != "" {
			spec.Model[provider] = model
		}
	}
	return spec, nil
}

func (f *launchFile) errorf(path yamlfile.Path, format string, args ...any) error {
	return f.positions.Errorf(path, format, args...)
}

// check finds at once the mistakes that would otherwise show in some scenario only.
func (f *launchFile) check() error {
	if f.Version != formatVersion {
		return f.errorf(yamlfile.Path{"version"}, "version %d is unknown; this mcpconform reads version %d", f.Version, formatVersion)
	}
	if len(f.Command) == 0 || f.Command[0] == "" {
		return f.errorf(yamlfile.Path{"command"}, "command is empty; name the agent's program")
	}
	for _, list := range []struct {
		key, noun    string
		names, valid []string
	}{
		{"providers", "provider", f.Providers, providers},
		{"models", "provider", slices.Sorted(maps.Keys(f.Models)), providers},
		{"features", "feature", f.Features, append(scenarios.FeatureNames(), "all")},
	} {
		for i, name := range list.names {
			if !slices.Contains(list.valid, name) {
				path := yamlfile.Path{list.key, i}
				if list.key == "models" {
					path[1] = name
				}
				return f.errorf(path, "unknown %s %q; %s", list.noun, name, suggest.Hint(name, list.valid))
			}
		}
	}
	for name := range f.Env {
		if name == "" || strings.ContainsAny(name, "= ") {
			return f.errorf(yamlfile.Path{"env", name}, "%q cannot name a variable; write NAME: value", name)
		}
	}
	for name := range f.Files {
		if !filepath.IsLocal(name) || strings.HasPrefix(name, "~") || strings.Contains(name, "{{") {
			return f.errorf(yamlfile.Path{"files", name}, "the file %q needs a plain path inside the scratch home, such as .config/agent.json", name)
		}
	}
	for i := range f.Output {
		if err := f.Output[i].compile(); err != nil {
			return f.errorf(yamlfile.Path{"output", i}, "%w", err)
		}
	}
	if err := f.checkWays(); err != nil {
		return err
	}
	// A template has branches for a field that is set, and for one that is not.
	for _, set := range []bool{true, false} {
		for _, in := range f.invocations() {
			data := sampleData()
			maps.Copy(data, fields{"turns": set, "acp": set, "approve": set, "resume": set})
			if err := f.expand(&plan{files: map[string][]byte{}, data: data}, in, ""); err != nil {
				return err
			}
		}
	}
	return f.checkLogin()
}

func (f *launchFile) checkWays() error {
	switch {
	case f.HTTP != nil && (f.Resume != nil || f.ACP != nil):
		return f.errorf(yamlfile.Path{"http"}, "http cannot be used with resume or acp, since it already sends every prompt of a conversation")
	case f.Resume != nil && f.ACP != nil:
		return f.errorf(yamlfile.Path{"resume"}, "give resume or acp, not both: each is a way to hold a conversation")
	case f.HTTP == nil:
		return nil
	case !strings.HasPrefix(f.HTTP.Path, "/"):
		return f.errorf(yamlfile.Path{"http", "path"}, "path must start with a slash, as in /chat; the kit chooses the host and the port")
	case f.HTTP.Ready != "" && (f.HTTP.Ready[0] != '/' || isTemplate(f.HTTP.Ready) || !isPath(f.HTTP.Ready)):
		return f.errorf(yamlfile.Path{"http", "ready"}, "ready must be a plain path that starts with a slash, as in /healthz")
	}
	for name := range f.HTTP.Headers {
		if !headerName.MatchString(name) {
			return f.errorf(yamlfile.Path{"http", "headers", name}, "%q cannot name a header; write Name: value", name)
		}
	}
	data := sampleData()
	data["dir"], data["prompt"] = f.dir, "a \"prompt\"\nof two lines"
	asked, err := f.request("localhost", data)
	if err != nil {
		return err
	}
	body, _ := io.ReadAll(asked.Body) // a string
	if strings.Contains(asked.Header.Get("Content-Type"), "application/json") && !json.Valid(body) {
		return f.errorf(yamlfile.Path{"http", "body"},
			"the body is not JSON for every prompt; write {{json .prompt}}, with no quotes around it, or give another Content-Type under headers")
	}
	return nil
}

var headerName = regexp.MustCompile(`^[\w.-]+$`)

func isPath(text string) bool {
	_, err := url.ParseRequestURI(text)
	return err == nil
}

func (r *outputRule) compile() (err error) {
	if r.Text == "" && r.Stop == "" && r.Error == "" {
		return errors.New("an output rule needs text, stop or error")
	}
	if r.Match == "" {
		return nil
	}
	if len(r.When) > 0 {
		return errors.New("give when (for JSON) or match (for plain text), not both")
	}
	if r.pattern, err = regexp.Compile(r.Match); err != nil {
		return fmt.Errorf("match: %w", err)
	}
	for _, group := range []string{r.Text, r.Error} {
		if group != "" && r.pattern.SubexpIndex(group) < 0 {
			return fmt.Errorf("match has no group named %q; write (?P<%[1]s>...) in it", group)
		}
	}
	return nil
}
