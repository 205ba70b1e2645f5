package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcpconform/mcpconform/internal/suggest"
	"github.com/mcpconform/mcpconform/scenarios"
)

// helpOrRefuse is mcpconform with no command. With an agent after "--" it must not exit with 0, which CI takes for a pass.
func helpOrRefuse(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return errors.New("a subcommand such as run must come before --, as in: mcpconform run -- ./my-agent")
	}
	return cmd.Help()
}

// withUsage adds the command's form and examples to a refusal of its arguments.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) == nil {
			return nil
		}
		amount := "too many"
		if len(args) == 0 {
			amount = "too few"
		}
		return fmt.Errorf("%s arguments; write mcpconform %s, as in:\n%s", amount, cmd.Use, cmd.Example)
	}
}

// explainFlagError adds the likely slip to an error of the flag parser.
func explainFlagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && invalid.GetFlag().Value.Type() == "duration" {
		return fmt.Errorf("--%s %q: write a number and a unit, as in 90s or 2m", invalid.GetFlag().Name, invalid.GetValue())
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	if strings.Contains(cmd.Use, "-- ") && slices.ContainsFunc(cmd.Flags().Args(), isProgram) {
		return fmt.Errorf("%w; if it belongs to a program, put -- before that program", err)
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	typed := unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		typed = letters // as in -json
	}
	if name, alike := suggest.Nearest(typed, names); alike {
		return fmt.Errorf("%w; did you mean --%s?", err, name)
	}
	return fmt.Errorf("%w; %s --help lists the flags", err, cmd.CommandPath())
}

// refuseProgram catches an agent's command that stands among the selectors for want of "--".
func refuseProgram(selectors []string) error {
	if at := slices.IndexFunc(selectors, isProgram); at >= 0 {
		return fmt.Errorf("%q is not a scenario; an agent's command goes after --, as in: mcpconform run -- %s",
			selectors[at], strings.Join(selectors[at:], " "))
	}
	return nil
}

// isProgram reports whether a word selects no scenario, and names a program or a file that is not YAML or JSON.
func isProgram(word string) bool {
	if slices.Contains([]string{".yaml", ".yml", ".json", ".har"}, strings.ToLower(filepath.Ext(word))) {
		return false
	}
	info, err := os.Stat(word)
	if err != nil {
		if _, err := exec.LookPath(word); err != nil {
			return false
		}
	} else if !info.Mode().IsRegular() || info.Mode()&0o111 == 0 && filepath.Ext(word) == "" {
		return false
	}
	_, err = scenarios.Select([]string{word})
	return err != nil
}
