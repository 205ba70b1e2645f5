package xray

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/view"
)

var seed = maphash.MakeSeed()

// prompt is a request in the order in which a provider reads it.
type prompt struct {
	*view.Inference
	tools  []*llm.Tool
	parts  []part
	tokens Tokens
	// marks are the parts that end in a cache breakpoint.
	marks []part
	// reported is nil if the answer had no cache counts.
	reported *Reported
}

// part is a tool or a block: the unit in which prefixes are compared.
type part struct {
	section section
	// message and role are those of a block of the history.
	message int
	role    string
	block   *llm.Block
	// prefix hashes the prompt up to the part's end, and end counts its tokens.
	prefix uint64
	end    int
	// place is the part's position, as counted for a cache mark's look-back. life is the time to live of a mark on this part.
	place int
	life  time.Duration
}

type section int

const (
	inTools section = iota
	inSystem
	inMessages
)

func newPrompt(i *view.Inference) *prompt {
	p := &prompt{Inference: i}
	var hash maphash.Hash
	hash.SetSeed(seed)
	write(&hash, i.Provider.Name(), i.Asked.Model)
	if u := i.Answer.Usage; u.CacheReported {
		p.reported = &Reported{Input: u.WholeInput(), CacheRead: u.CacheRead, CacheWrite: u.CacheWrite}
	}
	last := part{block: &llm.Block{}}
	add := func(next part, alone llm.Request, total *int) {
		tokens := alone.Tokens()
		*total += tokens
		p.tokens.Input += tokens
		if next.prefix, next.end, next.place = hash.Sum64(), p.tokens.Input, last.place; !llm.SamePlace(last.block.Kind, next.block.Kind) {
			next.place++
		}
		var marked bool
		if next.life, marked = next.block.MarkLife(); marked {
			p.marks = append(p.marks, next)
		}
		p.parts, last = append(p.parts, next), next
	}
	for n := range i.Asked.Tools {
		// A provider puts a deferred tool into the history, where a search finds it.
		if tool := &i.Asked.Tools[n]; !tool.Deferred && !tool.Found {
			p.tools = append(p.tools, tool)
			write(&hash, tool.Namespace, tool.Name, tool.Description, tool.Schema)
			mark := &llm.Block{CacheMark: tool.CacheMark, CacheLife: tool.CacheLife}
			add(part{section: inTools, block: mark}, llm.Request{Tools: i.Asked.Tools[n : n+1]}, &p.tokens.Tools)
		}
	}
	addBlocks := func(at part, blocks []llm.Block, total *int) {
		for n := range blocks {
			at.block = &blocks[n]
			write(&hash, at.role)
			writeBlock(&hash, at.block)
			add(at, llm.Request{System: blocks[n : n+1], Tools: at.block.Tools}, total)
		}
	}
	addBlocks(part{section: inSystem}, i.Asked.System, &p.tokens.System)
	for n, message := range i.Asked.Messages {
		addBlocks(part{section: inMessages, message: n + 1, role: message.Role}, message.Blocks, &p.tokens.Messages)
	}
	if last.life = i.Asked.CacheLife; i.Asked.AutoCache {
		p.marks = append(p.marks, last)
	}
	return p
}

func write(hash *maphash.Hash, texts ...string) {
	for _, text := range texts {
		_, _ = hash.WriteString(text)
		_ = hash.WriteByte(0)
	}
}

// writeBlock leaves cache marks out of the hash: moving one changes no content.
func writeBlock(hash *maphash.Hash, b *llm.Block) {
	write(hash, string(b.Kind), b.ID, b.Name, b.Args, b.Text, b.Data)
	for n := range b.Content {
		writeBlock(hash, &b.Content[n])
	}
}

// shared returns how many leading parts two prompts have in common.
func (p *prompt) shared(other *prompt) int {
	n := 0
	for n < len(p.parts) && n < len(other.parts) && p.parts[n].prefix == other.parts[n].prefix {
		n++
	}
	return n
}

// sectionAt takes the end of the prompt for more history.
func (p *prompt) sectionAt(n int) section {
	if n >= len(p.parts) {
		return inMessages
	}
	return p.parts[n].section
}

func (p *prompt) toolNames() []string {
	names := make([]string, len(p.tools))
	for n, tool := range p.tools {
		names[n] = strings.TrimPrefix(tool.Namespace+"."+tool.Name, ".")
	}
	return names
}

// toolSet is the same for two prompts that offer the same tools in any order.
func (p *prompt) toolSet() string {
	return strings.Join(slices.Sorted(slices.Values(p.toolNames())), "\n")
}

func (p *prompt) systemText() string { return llm.Block{Content: p.Asked.System}.AllText() }

// textAt shows a block of the history, or nothing past its end.
func (p *prompt) textAt(n int) string {
	if n >= len(p.parts) {
		return ""
	}
	return p.parts[n].role + " " + blockText(p.parts[n].block)
}

func blockText(b *llm.Block) string {
	lines := []string{strings.Join(strings.Fields(string(b.Kind)+" "+b.Name+" "+b.ID), " ") + ":"}
	if text := b.Text + b.Args; text != "" {
		lines = append(lines, text)
	}
	if b.Data != "" {
		lines = append(lines, fmt.Sprintf("%d bytes, %.40s", len(b.Data), b.Data))
	}
	for n := range b.Content {
		lines = append(lines, blockText(&b.Content[n]))
	}
	return strings.Join(lines, "\n")
}
