// Command matrix prints the table of docs/agents.md from the reports that scripts/agent-matrix has written.
//
// Each line of stdin is one agent: its --agent, its pinned package, and its report's path.
package main

import (
	"bufio"
	"cmp"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/runner/report"
)

func main() {
	log.SetFlags(0)
	fmt.Println("| `--agent` | Package | API | Passed | Failed | Skipped | Inconclusive | Rule that failed most scenarios |")
	fmt.Println("|---|---|---|--:|--:|--:|--:|---|")
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fields := strings.SplitN(lines.Text(), " ", 3)
		r, err := report.Load(fields[2])
		if err != nil {
			log.Fatal(err)
		}
		count, apis := map[report.Status]int{}, map[string]bool{}
		for _, result := range r.Results {
			count[result.Status]++
			apis[result.Provider] = true
		}
		if r.Interrupted || count[report.Error] > 0 {
			log.Fatalf("%s: the run was interrupted, or the kit failed in it", fields[2])
		}
		fmt.Printf("| `%s` | `%s` | `%s` | %d | %d | %d | %d | %s |\n", fields[0], fields[1], strings.Join(slices.Sorted(maps.Keys(apis)), "`, `"),
			count[report.Pass], count[report.Fail], count[report.Skip], count[report.Inconclusive], commonest(r))
	}
}

func commonest(r *report.Report) string {
	failed := map[string]int{}
	for _, result := range r.Results {
		for _, f := range result.Findings {
			if f.Level == report.Must && f.Cause == "" {
				failed[f.Rule]++
			}
		}
	}
	if len(failed) == 0 {
		return ""
	}
	rule := slices.MaxFunc(slices.Sorted(maps.Keys(failed)), func(a, b string) int { return cmp.Compare(failed[a], failed[b]) })
	return fmt.Sprintf("`%s` (%d)", rule, failed[rule])
}
