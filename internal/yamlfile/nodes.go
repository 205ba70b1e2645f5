package yamlfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

const (
	// foldWidth is the longest map or list that is written on one line.
	foldWidth = 60
	// foldDepth keeps the outline of a file in blocks: no map nearer to the top than this is folded.
	foldDepth = 3
)

func plainNode(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	// The library leaves the first two unquoted, and misplaces white space at the start of a block.
	if text == "<<" || jsonNumber.MatchString(text) || strings.IndexFunc(text, unicode.IsSpace) == 0 ||
		strings.ContainsAny(text, "\u0085\u2028\u2029") {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func jsonToNode(raw []byte) (*yaml.Node, error) {
	if !json.Valid(raw) {
		return nil, fmt.Errorf("%s is not valid JSON", quote(string(raw)))
	}
	tokens := json.NewDecoder(bytes.NewReader(raw))
	tokens.UseNumber()
	return nextNode(tokens), nil
}

// nextNode reads one value of JSON that is known to be valid.
func nextNode(tokens *json.Decoder) *yaml.Node {
	token, _ := tokens.Token()
	switch token := token.(type) {
	case nil:
		return plainNode("null")
	case string:
		return textNode(token)
	case json.Delim:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		for tokens.More() {
			node.Content = append(node.Content, nextNode(tokens))
		}
		_, _ = tokens.Token()
		return node
	}
	return plainNode(fmt.Sprint(token))
}

// foldShortParts puts short maps and lists on one line, and returns the width that node would have on one.
func foldShortParts(node *yaml.Node, depth int) (width int) {
	if strings.Contains(node.Value, "\n") {
		return foldWidth + 1
	}
	width = len(node.Value)
	for _, child := range node.Content {
		width += foldShortParts(child, depth+1) + len(", ")
	}
	nested := slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return child.Kind != yaml.ScalarNode })
	if node.Kind != yaml.ScalarNode && width <= foldWidth && (depth >= foldDepth || node.Kind == yaml.SequenceNode && !nested) {
		node.Style = yaml.FlowStyle
	}
	return width
}
