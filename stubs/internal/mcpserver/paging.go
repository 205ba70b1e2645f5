package mcpserver

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/stubfault"
)

// listing cuts a list into pages, which count from 0.
type listing struct {
	// key is the result's member that holds the entries.
	key      string
	length   int
	entry    func(i int) json.RawMessage
	pageSize int
	cursors  []string
	oddity   string
}

func (j *job) listing(key string, length int, entry func(int) json.RawMessage) listing {
	spec := j.server.spec
	l := listing{key: key, length: length, entry: entry, pageSize: spec.PageSize, cursors: spec.Cursors}
	if l.pageSize <= 0 {
		l.pageSize = max(length, 1)
	}
	return l
}

func (l listing) lastPage() int {
	last := max(l.length-1, 0) / l.pageSize
	if l.oddity == "empty-page" {
		last++
	}
	return last
}

func (l listing) cursorOf(page int) string {
	if page >= 1 && page <= len(l.cursors) {
		return l.cursors[page-1]
	}
	return base64.StdEncoding.EncodeToString([]byte(l.key + " page " + strconv.Itoa(page+1)))
}

func (l listing) pageOf(cursor gjson.Result) (page int, ok bool) {
	if at := slices.Index(l.cursors, cursor.Str); at >= 0 && cursor.Type == gjson.String {
		return at + 1, true
	}
	if cursor.Type == gjson.Null || cursor.Raw == `""` {
		return 0, true
	}
	decoded, _ := base64.StdEncoding.DecodeString(cursor.Str)
	number, _ := strconv.Atoi(strings.TrimPrefix(string(decoded), l.key+" page "))
	return number - 1, number >= 1 && l.cursorOf(number-1) == cursor.Str
}

// span returns the range of the entries on a page. A page past the end is empty, since the list may have shrunk.
func (l listing) span(page int) (from, to int) {
	last := l.lastPage()
	if page > last || (l.oddity == "empty-page" && page == last-1) {
		return 0, 0
	}
	if l.oddity == "empty-page" && page == last {
		page--
	}
	from = page * l.pageSize
	to = from + min(l.pageSize, l.length-from)
	if l.oddity == "overlap" && page > 0 {
		from--
	}
	return from, to
}

func (l listing) result(page int) json.RawMessage {
	from, to := l.span(page)
	entries := make([]json.RawMessage, 0, to-from)
	for i := from; i < to; i++ {
		entries = append(entries, l.entry(i))
	}
	var next any
	switch last := l.lastPage(); {
	case page < last:
		next = l.cursorOf(page + 1)
	case l.oddity == "loop":
		next = l.cursorOf(min(1, last))
	case l.oddity == "null-cursor":
		next = null
	}
	return object(l.key, array(entries), "nextCursor", next)
}

func (l listing) answer(params gjson.Result) answer {
	page, ok := l.pageOf(params.Get("cursor"))
	if !ok {
		return invalidParams("Invalid cursor")
	}
	return answer{result: l.result(page)}
}

var pagingFaults = map[string]stubfault.Kind{
	"loop": stubfault.CursorLoop, "null-cursor": stubfault.NullCursor,
	"empty-page": stubfault.EmptyPage, "overlap": stubfault.Overlap, "shuffle": stubfault.Shuffle,
}

func (j *job) listTools() answer {
	c, oddity := j.catalog(), j.server.spec.Paging
	c.mu.Lock()
	tools, changed := c.listed, c.changes > 0
	c.mu.Unlock()
	shift := 0
	l := j.listing("tools", len(tools), func(i int) json.RawMessage {
		return j.server.expand(c.entry(tools[(i+shift)%len(tools)], j.revision))
	})
	l.oddity = oddity
	page, ok := l.pageOf(j.params.Get("cursor"))
	if oddity == "shuffle" {
		shift = j.rotation(ok && page == 0)
	}
	a := l.answer(j.params)
	if oddity != "" && ok {
		noteFault(j.entry, pagingFaults[oddity].Fault())
	}
	if changed && ok && page >= l.lastPage() {
		a.sent = func() { j.server.fire("relisted") }
	}
	return a
}

// rotation returns how far a shuffled listing is turned: one more each time, and the same on all of its pages.
func (j *job) rotation(firstPage bool) (shift int) {
	c := j.catalog()
	j.session.locked(func() {
		if firstPage {
			c.mu.Lock()
			j.session.listingOrder = c.listings
			c.listings++
			c.mu.Unlock()
		}
		shift = j.session.listingOrder
	})
	return shift
}
