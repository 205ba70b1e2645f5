package mcpserver

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/scenarios"
)

// pages follows at most five cursors, and returns the names on each page.
func (p *peer) pages() string {
	var pages []string
	for params := "{}"; len(pages) < 5; {
		result := p.request("tools/list", params).next().Get("result")
		pages = append(pages, strings.NewReplacer(`"`, "", ",", "").Replace(result.Get("tools.#.name").Raw))
		cursor := result.Get("nextCursor")
		if cursor.Type != gjson.String {
			return strings.Join(pages, "") + cursor.Raw
		}
		params = `{"cursor":` + cursor.Raw + `}`
	}
	return strings.Join(pages, "") + "..."
}

func TestPaging(t *testing.T) {
	for keys, want := range map[string]string{
		"pageSize: 0":                        "[abc]",
		"pageSize: 2":                        "[ab][c]",
		"pageSize: 3":                        "[abc]",
		"pageSize: 2, filler: 1":             "[filler_1a][bc]",
		`pageSize: 1, cursors: ["", "a b="]`: "[a][b][c]",
		"pageSize: 1, cursors: [same, same]": "[a][b][b][b][b]...",
		"pageSize: 1, paging: loop":          "[a][b][c][b][c]...",
		"paging: loop":                       "[abc][abc][abc][abc][abc]...",
		"pageSize: 2, paging: empty-page":    "[ab][][c]",
		"paging: empty-page":                 "[][abc]",
		"pageSize: 2, paging: null-cursor":   "[ab][c]null",
		"pageSize: 1, paging: overlap":       "[a][ab][bc]",
	} {
		t.Run(keys, func(t *testing.T) {
			simulate(t, "{tools: {a: x, b: x, c: x}, "+keys+"}", func(t *testing.T, r *rig) {
				equal(t, r.connect(november2025, "{}").pages(), want)
				equal(t, len(r.faults()) > 0, strings.Contains(keys, "paging"))
			})
		})
	}
}

func TestShuffleKeepsEachListingWhole(t *testing.T) {
	simulate(t, "{tools: {a: x, b: x, c: x}, pageSize: 2, paging: shuffle}", func(t *testing.T, r *rig) {
		p := r.connect(november2025, "{}")
		equal(t, p.pages()+" "+p.pages()+" "+r.connect(november2025, "{}").pages(), "[ab][c] [bc][a] [ca][b]")
	})
}

// BenchmarkListing reports how much more a tool costs in a listing of 10,000 than in one of 1,000; 1 is linear.
func BenchmarkListing(b *testing.B) {
	for _, pageSize := range []int{0, 1} {
		b.Run(fmt.Sprint("pageSize=", pageSize), func(b *testing.B) {
			var small, large time.Duration
			for b.Loop() {
				for range 10 {
					small += timeListing(b, 1_000, pageSize)
				}
				large += timeListing(b, 10_000, pageSize)
			}
			b.ReportMetric(float64(large)/float64(small), "ratio")
		})
	}
}

func timeListing(b *testing.B, tools, pageSize int) time.Duration {
	began, listed := time.Now(), int64(0)
	server := New(&scenarios.Server{Name: "calc", Filler: tools, PageSize: pageSize, Stateless: true, Lenient: true}, Options{})
	defer server.Close()
	for cursor := "null"; cursor != ""; {
		w := httptest.NewRecorder()
		body := `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"cursor":` + cursor + `}}`
		server.ServeHTTP(w, httptest.NewRequest("POST", streamablePath, strings.NewReader(body)))
		cursor = gjson.GetBytes(w.Body.Bytes(), "result.nextCursor").Raw
		listed += gjson.GetBytes(w.Body.Bytes(), "result.tools.#").Int()
	}
	equal(b, listed, int64(tools))
	return time.Since(began)
}
