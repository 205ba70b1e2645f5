package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"

	"github.com/mcpconform/mcpconform/internal/textfile"
	"github.com/mcpconform/mcpconform/internal/yamlfile"
)

const (
	baselineVersion = 1
	baselineHeader  = `# Known failures. One that is not listed fails the run, and so does an entry that no longer fails.
# --update-baseline rewrites this file: it keeps each reason, but no comment.
`
)

type baselineFile struct {
	Version  int             `yaml:"version" required:"true"`
	Failures []baselineEntry `yaml:"failures"`
}

type baselineEntry struct {
	Scenario  string   `yaml:"scenario" required:"true"`
	Providers []string `yaml:"providers,flow,omitempty" singular:"provider"`
	Rule      string   `yaml:"rule" required:"true"`
	Reason    string   `yaml:"reason"`
}

// LoadBaseline reads a baseline file:
//
//	version: 1
//	failures:
//	  - scenario: sessions/keeps-id
//	    providers: [anthropic, openai] # left out: every provider
//	    rule: mcp/sends-session-id
//	    reason: the proxy drops the header # optional
func LoadBaseline(path string) (*Baseline, error) {
	data, err := textfile.Read(path, yamlfile.MaxSize)
	if err != nil {
		return nil, err
	}
	var file baselineFile
	positions, err := yamlfile.DecodeVersion(path, data, &file, baselineVersion)
	if err != nil {
		return nil, cmp.Or(otherFormat(path, data), err)
	}
	b := &Baseline{}
	for i, e := range file.Failures {
		where := yamlfile.Path{"failures", i}
		if e.Scenario == "" || e.Rule == "" {
			return nil, positions.Errorf(where, "an entry needs a scenario and a rule")
		}
		if len(e.Providers) == 0 {
			e.Providers = []string{""}
		}
		for _, provider := range e.Providers {
			at := place{e.Scenario, provider}
			if _, ok := b.reasons[at][e.Rule]; ok {
				return nil, positions.Errorf(where, "%q in %q is listed twice", e.Rule, Result{Scenario: e.Scenario, Provider: provider}.name())
			}
			b.add(at, e.Rule, e.Reason)
		}
	}
	return b, nil
}

// otherFormat explains a file that is of another kind, where an unknown key would not.
func otherFormat(path string, data []byte) error {
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) && gjson.GetBytes(data, "results").IsArray() {
		return fmt.Errorf("%s: this is a report, not a baseline; make one of it with: mcpconform report REPORT --baseline FILE --update-baseline", path)
	}
	// This parse has none of yamlfile's limits.
	const longest = 256 << 10
	var keys map[string]yaml.Node
	if len(data) > longest || yaml.Unmarshal(data, &keys) != nil {
		return nil
	}
	_, hasVersion := keys["version"]
	_, hasFailures := keys["failures"]
	if len(keys) > 0 && !hasVersion && !hasFailures {
		return fmt.Errorf(`%s: this is not a baseline: it has neither "version" nor "failures"`, path)
	}
	return nil
}

// Write writes the baseline in order of scenario and rule. Providers that share a reason share an entry.
func (b *Baseline) Write(w io.Writer) error {
	file := baselineFile{Version: baselineVersion}
	type group struct {
		scenario, rule, reason string
		anyProvider            bool
	}
	groups := map[group][]string{}
	for at, rules := range b.reasons {
		for rule, reason := range rules {
			g := group{at.scenario, rule, reason, at.provider == ""}
			groups[g] = append(groups[g], at.provider)
		}
	}
	for g := range groups {
		e := baselineEntry{Scenario: g.scenario, Rule: g.rule, Reason: g.reason}
		if !g.anyProvider {
			e.Providers = slices.Sorted(slices.Values(groups[g]))
		}
		file.Failures = append(file.Failures, e)
	}
	slices.SortFunc(file.Failures, func(a, b baselineEntry) int {
		return cmp.Or(cmp.Compare(a.Scenario, b.Scenario), cmp.Compare(a.Rule, b.Rule), slices.Compare(a.Providers, b.Providers))
	})
	// yamlfile.Encode would leave out an empty reason, which is here to be filled in.
	text := bytes.NewBufferString(baselineHeader)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := cmp.Or(encoder.Encode(file), encoder.Close()); err != nil {
		return err
	}
	_, err := text.WriteTo(w)
	return err
}
