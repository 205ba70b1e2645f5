// Package scenarios holds the scenario format, its loader and the built-in scenarios.
// A scenario is one YAML file whose keys are the fields of [Scenario]:
//
//	servers:
//	  calc:
//	    tools:
//	      add: {result: "5"}
//	prompt: add 2 and 3
//	model:
//	  - call: {tool: calc/add, args: {a: 2, b: 3}}
//	  - say: 2 + 3 = 5
//
// [Select] finds built-in scenarios and files as the command line does:
//
//	all, err := scenarios.Select([]string{"paging", "./testdata/scenarios"})
//
// [Parse] and [Marshal] read and write one scenario. Every error about a file reads "file:line: cause".
package scenarios

import (
	"fmt"

	"github.com/mcpconform/mcpconform/internal/textfile"
	"github.com/mcpconform/mcpconform/internal/yamlfile"
)

// FormatVersion is the newest version of the format that this package reads.
const FormatVersion = 1

// Parse reads and validates one scenario. The name stands in errors, becomes its File and gives its ID.
func Parse(name string, data []byte) (*Scenario, error) {
	s := &Scenario{ID: idOf(name), File: name}
	positions, err := yamlfile.DecodeVersion(name, data, s, FormatVersion)
	if err != nil {
		return nil, err
	}
	if err := s.validate(positions); err != nil {
		return nil, err
	}
	text, err := textfile.Decode(name, data)
	if err != nil {
		return nil, err
	}
	s.Source, s.Needs = string(text), s.AllNeeds()
	return s, nil
}

// Marshal writes a valid scenario as tidy YAML that [Parse] reads to the same value.
// ID, File and Source are not written. A tool with a Func is an error.
func Marshal(s *Scenario) ([]byte, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	for _, server := range s.Servers {
		for _, tool := range server.Tools {
			if tool.Func != nil {
				return nil, fmt.Errorf("tool %s/%s is answered by a Go function, which YAML cannot hold", server.Name, tool.Name)
			}
		}
	}
	text, err := yamlfile.Encode(s)
	if err != nil {
		return nil, err
	}
	// Go values can pass the limits of a file, and their JSON can repeat a key.
	if _, err := yamlfile.Decode("as YAML", text, new(Scenario)); err != nil {
		return nil, fmt.Errorf("the scenario could not be read back: %w", err)
	}
	return text, nil
}
