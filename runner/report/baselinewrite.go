package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/mcpconform/mcpconform/internal/yamlfile"
)

const (
	baselineHeader = `# Known failures. One that is not listed fails the run, and so does an entry that no longer fails.
# Give each a reason; --update-baseline keeps reasons and comments.
`
	// blankLine stands for an empty line while the file is a tree, which holds comments but no empty lines.
	blankLine = "#mcpconform:blank"
)

var blankLines = regexp.MustCompile(`(?m)^ *` + blankLine + `$`)

// Write writes the baseline as its file had it, comments and order too, with new entries at the end.
func (b *Baseline) Write(w io.Writer) error {
	source := b.source
	if source == nil {
		source = fmt.Appendf(nil, "%sversion: %d\nfailures: []\n", baselineHeader, baselineVersion)
	}
	var doc yaml.Node
	if err := yaml.Unmarshal(yamlfile.FromJSON(source), &doc); err != nil {
		return err
	}
	if err := b.edit(doc.Content[0], strings.Split(string(source), "\n")); err != nil {
		return err
	}
	keepAnchors(&doc, map[*yaml.Node]bool{})
	var encoded bytes.Buffer
	encoder := yaml.NewEncoder(&encoded)
	encoder.SetIndent(2)
	if err := cmp.Or(encoder.Encode(&doc), encoder.Close()); err != nil {
		return err
	}
	text := blankLines.ReplaceAll(encoded.Bytes(), nil)
	if again, err := parseBaseline(b.name, text); err != nil || !slices.EqualFunc(again.entries, b.entries, sameListing) {
		return fmt.Errorf("its entries cannot be updated in the form that they have; rewrite them as a plain list under %q", "failures")
	}
	_, err := w.Write(text)
	return err
}

func sameListing(a, b *listing) bool {
	return a.Scenario == b.Scenario && a.Rule == b.Rule && slices.Equal(a.Providers, b.Providers) && slices.Equal(a.Except, b.Except)
}

// edit puts the entries under root. The comments on the lines around an entry that is gone stay, since they may
// head a whole section.
func (b *Baseline) edit(root *yaml.Node, lines []string) error {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	var items []*yaml.Node
	if at := keyIndex(root, "failures"); at >= 0 {
		old := root.Content[at+1]
		if items = cmp.Or(old.Alias, old).Content; cmp.Or(old.Alias, old).Kind == yaml.MappingNode {
			items = []*yaml.Node{old}
		}
		root.Content[at].LineComment = cmp.Or(root.Content[at].LineComment, old.LineComment)
	}
	var orphans string
	place := func(item *yaml.Node) {
		item.HeadComment, orphans = joinComments(orphans, item.HeadComment), ""
		list.Content = append(list.Content, item)
	}
	for i, item := range items {
		if above := item.Line - 2 - strings.Count(item.HeadComment, "\n") - min(1, len(item.HeadComment)); i > 0 && above >= 0 && strings.TrimSpace(lines[above]) == "" {
			item.HeadComment = joinComments(blankLine, item.HeadComment)
		}
		switch at := slices.IndexFunc(b.entries, func(l *listing) bool { return l.number == i+1 }); {
		case at < 0:
			orphans = joinComments(orphans, commentsAround(item))
		case b.entries[at].narrowed:
			place(narrowed(item, b.entries[at]))
		default:
			place(item)
		}
	}
	for _, l := range b.entries {
		if l.number == 0 {
			var item yaml.Node
			if err := item.Encode(l); err != nil {
				return err
			}
			place(&item)
		}
	}
	setKey(root, "failures", list)
	key := root.Content[keyIndex(root, "failures")]
	key.FootComment = joinComments(orphans, key.FootComment)
	if len(list.Content) == 0 {
		list.Style, list.LineComment, key.LineComment = yaml.FlowStyle, key.LineComment, ""
	}
	return nil
}

// commentsAround returns the comments that have lines of their own, in and around a node.
func commentsAround(node *yaml.Node) string {
	comments := []string{node.HeadComment}
	for _, child := range node.Content {
		comments = append(comments, commentsAround(child))
	}
	if all := joinComments(append(comments, node.FootComment)...); all != blankLine {
		return all
	}
	return ""
}

func joinComments(comments ...string) string {
	return strings.Join(slices.DeleteFunc(comments, func(comment string) bool { return comment == "" }), "\n")
}

// narrowed returns a copy of an entry's node with new lists, since other entries may be aliases of the node itself.
func narrowed(item *yaml.Node, l *listing) *yaml.Node {
	node := *cmp.Or(item.Alias, item)
	node.Anchor, node.HeadComment, node.Content = "", item.HeadComment, slices.Clone(node.Content)
	if at := keyIndex(&node, "provider"); at >= 0 {
		key := *node.Content[at]
		key.Value, node.Content[at] = "providers", &key
	}
	set := func(key string, values []string) {
		list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, value := range values {
			list.Content = append(list.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value})
		}
		if at := keyIndex(&node, key); at >= 0 {
			list.LineComment = node.Content[at+1].LineComment
		}
		if len(values) > 0 {
			setKey(&node, key, list)
		}
	}
	set("except", l.Except)
	set("providers", l.Providers)
	return &node
}

func keyIndex(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func setKey(mapping *yaml.Node, key string, value *yaml.Node) {
	if at := keyIndex(mapping, key); at >= 0 {
		mapping.Content[at+1] = value
	} else {
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
	}
}

// keepAnchors moves an anchor whose entry is gone to its first alias.
func keepAnchors(node *yaml.Node, defined map[*yaml.Node]bool) {
	defined[node] = true
	if node.Tag == "!!merge" {
		node.Tag = "" // or the encoder would spell it out
	}
	for i, child := range node.Content {
		if child.Alias != nil && !defined[child.Alias] {
			node.Content[i] = child.Alias
			child.Alias.HeadComment = child.HeadComment
		}
		keepAnchors(node.Content[i], defined)
	}
}
