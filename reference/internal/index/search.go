package index

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

const (
	defaultLimit = 5
	maxLimit     = 20
	maxTerms     = 32
)

// Search answers a call of [SearchTool], and expands what it finds.
func (x *Index) Search(tools []Tool, arguments rawjson.Object) (string, error) {
	query, limit := arguments.String("query"), defaultLimit
	if strings.TrimSpace(query) == "" {
		return "", errors.New("query is required")
	}
	if asked := arguments.Number("limit"); asked >= 1 {
		limit = int(min(asked, maxLimit))
	}
	tools = slices.DeleteFunc(slices.Clone(tools), func(tool Tool) bool { return tool.Server == "" })
	found := named(tools, query)
	if len(found) == 0 {
		found = x.ranked(tools, query)
		found = found[:min(len(found), limit)]
	}
	if len(found) == 0 {
		return "no tool matches: try other words, or a name from the index", nil
	}
	for _, name := range found {
		x.Expand(name)
	}
	return "offered from your next turn on: " + strings.Join(found, ", "), nil
}

// named returns the tools whose whole names are in the query, so that every tool can be reached, whatever its words.
func named(tools []Tool, query string) (names []string) {
	asked := strings.Fields(strings.ReplaceAll(query, ",", " "))
	for _, tool := range tools {
		if slices.Contains(asked, tool.Name) {
			names = append(names, tool.Name)
		}
	}
	return names
}

// ranked leaves out what scores half of the best or less: each match costs its schema in every later request.
func (x *Index) ranked(tools []Tool, query string) (names []string) {
	terms := words(query)
	terms = terms[:min(len(terms), maxTerms)]
	scores, best := map[string]int{}, 0
	for _, tool := range tools {
		card := x.card(tool)
		places := [][]string{words(tool.Name), words(card.Title + " " + card.Summary + " " + strings.Join(card.Keywords, " ")), words(tool.Description)}
		for _, term := range terms {
			holds := func(place []string) bool {
				return slices.ContainsFunc(place, func(word string) bool { return strings.HasPrefix(word, term) })
			}
			if at := slices.IndexFunc(places, holds); at >= 0 {
				scores[tool.Name] += len(places) - at
			}
		}
		best = max(best, scores[tool.Name])
	}
	for _, tool := range tools {
		if 2*scores[tool.Name] > best {
			names = append(names, tool.Name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	return names
}

// words splits at ASCII characters other than letters and digits.
func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return r < 0x80 && (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
}
