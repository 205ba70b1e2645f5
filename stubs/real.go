package stubs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/mcpconform/mcpconform/scenarios"
)

var environmentVariable = regexp.MustCompile(`\$\{env\.(\w+)\}`)

func refuseReal(spec *scenarios.Server) error {
	return fmt.Errorf("server %s is a real one, which only run and serve use, and only with --allow-real", spec.Name)
}

// resolveReal fills in a real server's variables. Their values may be keys, except in a command line.
func (w *World) resolveReal(spec *scenarios.Server) (err error) {
	if !w.options.AllowReal {
		return refuseReal(spec)
	}
	fill := func(text string, secret bool) string {
		return environmentVariable.ReplaceAllStringFunc(text, func(placeholder string) string {
			name := environmentVariable.FindStringSubmatch(placeholder)[1]
			value, isSet := os.LookupEnv(name)
			if !isSet {
				err = cmp.Or(err, fmt.Errorf("server %s: the variable %s is not set", spec.Name, name))
			}
			const shortestKey = 8
			if secret && len(value) >= shortestKey {
				w.secrets = append(w.secrets, value)
			}
			return value
		})
	}
	fillAll := func(values map[string]string) map[string]string {
		filled := map[string]string{}
		for name, value := range values {
			filled[name] = fill(value, true)
		}
		return filled
	}
	filled := &scenarios.Real{URL: fill(spec.Real.URL, true), Headers: fillAll(spec.Real.Headers), Env: fillAll(spec.Real.Env)}
	for _, word := range spec.Real.Command {
		filled.Command = append(filled.Command, fill(word, false))
	}
	spec.Real = filled
	return err
}

// Err returns why a run says nothing about its agent: a real server did not start, could not be reached,
// or lacks a tool that the script calls.
func (w *World) Err() error {
	called := map[string][]string{}
	for _, turn := range w.scenario.Model {
		for _, block := range turn.Parts() {
			if block.Call != nil && !block.Call.Unoffered {
				server, tool := block.Call.Tool.Split()
				called[server] = append(called[server], tool)
			}
		}
	}
	var errs []error
	for _, s := range w.servers {
		errs = append(errs, s.RealErr(called[s.spec.Name]))
	}
	return errors.Join(errs...)
}

// realTool finds a tool that no scenario describes by its marker.
func (w *World) realTool(marker string) (server, name string) {
	for _, s := range w.servers {
		if name := s.RealTool(marker); name != "" {
			return s.spec.Name, name
		}
	}
	return "", ""
}
