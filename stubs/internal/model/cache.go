package model

import (
	"hash/maphash"
	"slices"
	"time"

	"github.com/mcpconform/mcpconform/internal/llm"
)

// cache is a provider's prompt cache. A nil cache holds nothing.
type cache struct {
	// held has the prefixes by their hashes.
	held map[uint64]entry
}

type entry struct {
	used time.Time
	life time.Duration
}

func newCache() *cache { return &cache{held: map[uint64]entry{}} }

// prefix is a request up to the end of a tool or a block.
type prefix struct {
	hash   uint64
	tokens int
	// place is the block's position, as counted for the 20 blocks that a cache mark looks back.
	place  int
	marked bool
	life   time.Duration
}

// renew reports whether a prefix is held, and if so restarts its time to live.
func (c *cache) renew(p prefix, now time.Time) bool {
	e := c.held[p.hash]
	if !e.used.Add(e.life).After(now) {
		return false
	}
	c.held[p.hash] = entry{now, e.life}
	return true
}

func (c *cache) put(p prefix, now time.Time, life time.Duration) {
	if !c.renew(p, now) || life > c.held[p.hash].life {
		c.held[p.hash] = entry{now, life}
	}
}

// use returns how many of a request's tokens are read from the cache and how many are written to it,
// and how many of those for longer than usual.
func (c *cache) use(policy llm.Cache, request *llm.Request, tokens int) (read, written, long int) {
	least := policy.Minimum(request.Model)
	if c == nil || tokens < least {
		return 0, 0, 0
	}
	all, now := prefixes(request, tokens), time.Now()
	if policy.Stride > 0 {
		for _, p := range all {
			if c.renew(p, now) && p.tokens >= least {
				read = p.tokens - p.tokens%policy.Stride
			}
			c.put(p, now, max(policy.Life, request.CacheLife))
		}
		return read, 0, 0
	}
	if request.AutoCache && len(all) > 0 {
		last := &all[len(all)-1]
		last.marked, last.life = true, max(last.life, request.CacheLife)
	}
	for at, breakpoint := range all {
		if !breakpoint.marked || breakpoint.tokens < least {
			continue
		}
		for _, p := range slices.Backward(all[:at+1]) {
			if p.tokens <= written || breakpoint.place-p.place >= policy.LookBack {
				break
			}
			if c.renew(p, now) {
				read = p.tokens
				break
			}
		}
		if written = breakpoint.tokens; breakpoint.life > policy.Life {
			long = written
		}
		c.put(breakpoint, now, max(policy.Life, breakpoint.life))
	}
	return read, written - read, max(long-read, 0)
}

// prefixes hashes a request in the order in which a provider reads it. Cache marks are no part of the content.
func prefixes(request *llm.Request, tokens int) []prefix {
	h := &prefixHasher{}
	h.hash.SetSeed(seed)
	h.label(request.Model)
	for i := range request.Tools {
		if tool := &request.Tools[i]; !tool.Deferred && !tool.Found {
			h.label(tool.Namespace)
			h.content(tool.Name, tool.Description, tool.Schema)
			h.end(&llm.Block{CacheMark: tool.CacheMark, CacheLife: tool.CacheLife}, tokens)
		}
	}
	for i := range request.System {
		h.block(&request.System[i])
		h.end(&request.System[i], tokens)
	}
	for _, message := range request.Messages {
		h.content(message.Role)
		for i := range message.Blocks {
			h.block(&message.Blocks[i])
			h.end(&message.Blocks[i], tokens)
		}
	}
	return h.prefixes
}

type prefixHasher struct {
	hash        maphash.Hash
	size, place int
	last        llm.Kind
	prefixes    []prefix
}

// label adds texts that tell prefixes apart and cost no tokens.
func (h *prefixHasher) label(texts ...string) {
	for _, text := range texts {
		_, _ = h.hash.WriteString(text)
		_ = h.hash.WriteByte(0)
	}
}

func (h *prefixHasher) content(texts ...string) {
	h.label(texts...)
	for _, text := range texts {
		h.size += len(text)
	}
}

func (h *prefixHasher) block(b *llm.Block) {
	h.label(string(b.Kind), b.ID, b.Data)
	h.content(b.Text, b.Name, b.Args)
	if b.Kind == llm.Image {
		h.size += (&llm.Request{System: []llm.Block{{Kind: llm.Image}}}).Tokens() * bytesPerToken
	}
	for i := range b.Content {
		h.block(&b.Content[i])
	}
}

func (h *prefixHasher) end(b *llm.Block, most int) {
	if !llm.SamePlace(h.last, b.Kind) {
		h.place++
	}
	life, marked := b.MarkLife()
	h.last, h.prefixes = b.Kind, append(h.prefixes, prefix{h.hash.Sum64(), min(h.size/bytesPerToken, most), h.place, marked, life})
}
