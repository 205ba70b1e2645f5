package tape

import (
	"testing"

	yaml4 "go.yaml.in/yaml/v4"
	"gopkg.in/yaml.v3"
)

// FuzzScalar holds what is written to what our parser and go-vcr's read back.
func FuzzScalar(f *testing.F) {
	for _, seed := range []string{
		"", "null", "it's", "a\n\n", "\n a", "a \nb", "\t\r\n", "\xff", "\u2028\u0085\ufeff", "a\n---\n# b\n...\n",
		`{"text":"a line that is long enough to be broken in two\n and an indented one after it", "list":[1,2], "more":"of the same, to pass the limit"}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := []byte("body: " + block(text, "  ") + "\nlist: [" + scalar(text) + "]\n")
		for name, unmarshal := range map[string]func([]byte, any) error{"v3": yaml.Unmarshal, "v4": yaml4.Unmarshal} {
			var got struct {
				Body string
				List []string
			}
			if err := unmarshal(file, &got); err != nil || got.Body != text || len(got.List) != 1 || got.List[0] != text {
				t.Errorf("%s read %q, %v; want %q from\n%s", name, got, err, text, file)
			}
		}
	})
}
