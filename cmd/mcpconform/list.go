package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/explain"
	"github.com/mcpconform/mcpconform/internal/safetext"
	"github.com/mcpconform/mcpconform/scenarios"
)

func newListCommand() *cobra.Command {
	var asJSON, rules bool
	cmd := &cobra.Command{
		Use:               "list [SELECTOR...]",
		Short:             "List the scenarios, or the rules",
		ValidArgsFunction: completeScenarios,
		RunE: func(cmd *cobra.Command, selectors []string) error {
			if rules {
				return listRules(cmd.OutOrStdout(), asJSON)
			}
			selected, err := scenarios.Select(selectors)
			if err != nil {
				return err
			}
			return listScenarios(cmd.OutOrStdout(), selected, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&rules, "rules", false, "list the rules instead")
	return cmd
}

func listScenarios(w io.Writer, selected []*scenarios.Scenario, asJSON bool) error {
	type entry struct {
		ID        string   `json:"id"`
		About     string   `json:"about"`
		Needs     []string `json:"needs"`
		Providers []string `json:"providers,omitempty"`
		ExactOnly bool     `json:"exactOnly,omitempty"`
	}
	var entries []entry
	var rows [][]string
	for _, s := range selected {
		entries = append(entries, entry{s.ID, s.About, append([]string{}, s.Needs...), s.Providers, s.ExactOnly})
		about := strings.TrimSpace(s.About)
		if len(s.Needs) > 0 {
			about += " [needs " + strings.Join(s.Needs, ", ") + "]"
		}
		if len(s.Wants) > 0 {
			about += " [tests " + strings.Join(s.Wants, ", ") + "]"
		}
		rows = append(rows, []string{s.ID, about})
	}
	return writeListing(w, entries, rows, asJSON)
}

func listRules(w io.Writer, asJSON bool) error {
	var rows [][]string
	for _, rule := range explain.Rules() {
		rows = append(rows, []string{rule.ID, string(rule.Level), rule.Requirement})
	}
	return writeListing(w, explain.Rules(), rows, asJSON)
}

func writeListing(w io.Writer, entries any, rows [][]string, asJSON bool) error {
	if asJSON {
		return printIndented(w, entries)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for n, cell := range row {
			row[n] = safetext.Line(cell)
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

func completeScenarios(_ *cobra.Command, _ []string, typed string) (ids []string, _ cobra.ShellCompDirective) {
	all, _ := scenarios.Builtin() // the tests hold that they load
	for _, s := range all {
		if strings.HasPrefix(s.ID, typed) {
			ids = append(ids, s.ID)
		}
	}
	return ids, cobra.ShellCompDirectiveDefault
}
