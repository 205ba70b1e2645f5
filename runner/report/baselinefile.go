package report

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"

	"github.com/mcpconform/mcpconform/internal/textfile"
	"github.com/mcpconform/mcpconform/internal/yamlfile"
)

const baselineVersion = 1

// baselineFile lists the failures that are known, so that only a change fails a run.
type baselineFile struct {
	// Version is the version of the format, 1.
	Version int `yaml:"version" required:"true"`
	// Failures are the known failures.
	Failures []listing `yaml:"failures"`
}

// LoadBaseline reads a baseline file:
//
//	version: 1
//	failures:
//	  - {scenario: sessions/*, rule: mcp/sends-session-id, reason: the proxy drops the header}
func LoadBaseline(path string) (*Baseline, error) {
	data, err := textfile.Read(path, yamlfile.MaxSize)
	if err != nil {
		return nil, err
	}
	return parseBaseline(path, data)
}

func parseBaseline(path string, data []byte) (*Baseline, error) {
	var file baselineFile
	positions, err := yamlfile.DecodeVersion(path, data, &file, baselineVersion)
	if err != nil {
		return nil, cmp.Or(otherFormat(path, data), err)
	}
	b, seen := &Baseline{name: path, source: data}, map[[4]string]bool{}
	for i, l := range file.Failures {
		where := yamlfile.Path{"failures", i}
		if l.Scenario == "" || l.Rule == "" {
			return nil, positions.Errorf(where, "an entry needs a scenario and a rule")
		}
		providers := l.Providers
		if len(providers) == 0 {
			providers = []string{""}
		}
		for _, provider := range providers {
			key := [4]string{l.Scenario, provider, l.Rule, l.Message}
			if seen[key] {
				return nil, positions.Errorf(where, "%q in %q is listed twice", l.Rule, Result{Scenario: l.Scenario, Provider: provider}.name())
			}
			seen[key] = true
		}
		l.number, l.line = i+1, positions.Line(where)
		b.entries = append(b.entries, &l)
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
