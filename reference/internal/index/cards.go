package index

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/reference/internal/input"
	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

const (
	toolsHeading  = "More tools. To see a tool's parameters, find it with " + SearchTool + "."
	skillsHeading = "Skills. Before you do what one is for, get its steps with " + ReadSkill + "."

	toolFieldBytes  = 100
	skillFieldBytes = 200
	defaultKeywords = 4
)

// Card is a tool in one line.
type Card struct {
	Name string
	input.Card
}

func (x *Index) card(tool Tool) Card {
	settings, _ := x.settings.For(tool.Server)
	card := Card{Name: tool.Name, Card: settings.Cards[tool.OwnName]}
	// Most titles only respell the name.
	if card.Title == "" && !slices.Equal(words(tool.Title), words(tool.OwnName)) {
		card.Title = tool.Title
	}
	card.Summary = cmp.Or(card.Summary, firstSentence(tool.Description))
	if card.Keywords == nil {
		parameters := slices.Sorted(maps.Keys(rawjson.ParseObject(tool.Schema).Object("properties")))
		card.Keywords = parameters[:min(len(parameters), defaultKeywords)]
	}
	return card
}

func firstSentence(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	sentence, _, _ := strings.Cut(line, ". ")
	return strings.TrimSuffix(strings.TrimSpace(sentence), ".")
}

// Text returns the index, or "" if there is no card.
func Text(tools []Card, skills []input.SkillCard) string {
	var lines []string
	if len(tools) > 0 {
		lines = append(lines, toolsHeading)
	}
	for _, card := range tools {
		lines = append(lines, line(toolFieldBytes, card.Name, card.Title, card.Summary, strings.Join(card.Keywords, " ")))
	}
	if len(skills) > 0 {
		lines = append(lines, skillsHeading)
	}
	for _, card := range skills {
		lines = append(lines, line(skillFieldBytes, card.Server+"/"+card.Name, card.Title, card.Summary, card.WhenToUse))
	}
	return strings.Join(lines, "\n")
}

// line keeps a server's text to one line of bounded length, so that it cannot pass for another card or a heading.
func line(limit int, name string, fields ...string) string {
	text := "- " + name
	for _, field := range fields {
		if field = strings.Join(strings.Fields(field), " "); len(field) > limit {
			field = strings.ToValidUTF8(field[:limit], "") + "…"
		}
		if field != "" {
			text += " | " + field
		}
	}
	return text
}
