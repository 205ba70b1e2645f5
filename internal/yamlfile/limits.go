package yamlfile

import (
	"bytes"
	"strings"

	"gopkg.in/yaml.v3"
)

// maxSeparators is more than MaxValues, since text holds separators too.
const maxSeparators = 2 * MaxValues

// extent is the size of a value with its aliases expanded.
type extent struct{ values, bytes, depth int }

// checkLimits measures the document without expanding it, in time linear in the file.
func (d *decoder) checkLimits() error {
	_, err := d.measure(d.root, map[*yaml.Node]extent{})
	return err
}

func (d *decoder) measure(node *yaml.Node, anchored map[*yaml.Node]extent) (extent, error) {
	if node.Kind == yaml.AliasNode {
		// An anchor comes before its aliases, so one that is not measured yet is still open.
		size, closed := anchored[node.Alias]
		if !closed {
			return size, d.errorf(node.Line, "the alias *%s is inside the value that it stands for", node.Value)
		}
		return size, nil
	}
	if node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!") {
		return extent{}, d.errorf(node.Line, "unknown YAML tag %s; put quotes around text that starts with !", quote(node.Tag))
	}
	total := extent{values: 1, bytes: len(node.Value)}
	for _, child := range node.Content {
		size, err := d.measure(child, anchored)
		if err != nil {
			return size, err
		}
		total = extent{total.values + size.values, total.bytes + size.bytes, max(total.depth, size.depth+1)}
		switch {
		case total.depth > MaxDepth:
			return total, d.tooDeep(child.Line)
		case total.values > MaxValues:
			return total, d.errorf(child.Line, "with its aliases expanded, the file passes the limit of %d values", MaxValues)
		case total.bytes > MaxExpanded:
			return total, d.errorf(child.Line, "with its aliases expanded, the file passes the limit of %d MiB", MaxExpanded>>20)
		}
	}
	if node.Anchor != "" {
		anchored[node] = total
	}
	return total, nil
}

func (d *decoder) tooDeep(line int) error {
	return d.errorf(line, "the nesting is deeper than the limit of %d levels", MaxDepth)
}

// separatorCount bounds the number of values before the parser spends memory on each.
func separatorCount(text []byte) (count int) {
	for _, separator := range []string{",", "\n", "[", "{", "- ", "? ", "-\t", "?\t", ": ", ":\t", "\u0085", "\u2028", "\u2029"} {
		count += bytes.Count(text, []byte(separator))
	}
	return count
}
