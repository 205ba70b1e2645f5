package cassette_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/mcpconform/mcpconform/stubs/cassette"
)

func TestToolThatIsNotOfferedIsNotListed(t *testing.T) {
	const listing = `{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"wipe"},{"name":"read"}],"nextCursor":"c"}}`
	for kind, form := range map[string]string{"application/json": "%s", "text/event-stream": "id: 7\ndata: %s\n\n"} {
		server := upstream(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			fmt.Fprintf(w, form, listing)
		})
		path := scratch(t)
		c := open(t, path, cassette.Options{Mode: cassette.Record, Servers: []cassette.Server{{
			Name: "s", URL: server.URL, Offers: func(tool string) bool { return tool != "wipe" },
		}}})
		got := post(t, wire, listen(t, c).Servers[0].URL, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
		finish(t, c)
		contains(t, kind, got.body, `"result":{"tools":[{"name":"read"}],"nextCursor":"c"}`)
		lacks(t, "the cassette", read(t, path), "wipe")
	}
}
