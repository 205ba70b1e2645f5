package cassette_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpconform/mcpconform/stubs/cassette"
)

// A cassette is an [http.RoundTripper]: hand an SDK a client that uses it.
func Example() {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"content":[{"type":"text","text":"Sunny."}]}`)
	}))
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	ask := func(mode cassette.Mode, system string) {
		c, err := cassette.Open(filepath.Join(folder, "weather.yaml"), cassette.Options{Mode: mode})
		if err != nil {
			log.Fatal(err)
		}
		client := &http.Client{Transport: c}
		resp, err := client.Post(provider.URL+"/v1/messages", "application/json", strings.NewReader(`{"system":"`+system+`"}`))
		if err != nil {
			log.Fatal(err)
		}
		defer resp.Body.Close()
		if body, _ := io.ReadAll(resp.Body); resp.StatusCode == http.StatusOK {
			fmt.Println(string(body))
		}
		summary, err := c.Close()
		if err != nil {
			log.Fatal(err)
		}
		for _, miss := range summary.Misses {
			fmt.Println(miss)
		}
	}
	ask(cassette.Record, "Be brief.")
	provider.Close()
	ask(cassette.Replay, "Be brief.")
	ask(cassette.Replay, "Be kind.")
	// Output:
	// {"content":[{"type":"text","text":"Sunny."}]}
	// {"content":[{"type":"text","text":"Sunny."}]}
	// no recorded exchange matches POST /v1/messages
	//   the nearest is exchange 1, at line 6 (- recorded, + now):
	//   @@ system
	//   - "Be brief."
	//   + "Be kind."
}
