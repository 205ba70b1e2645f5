package sim

import (
	"bytes"
	"strings"
	"testing"
)

// FuzzDecodeTranscript checks that a file is refused by name, or else survives being written and read again.
func FuzzDecodeTranscript(f *testing.F) {
	f.Add([]byte(`{"version":1,"input":{"prompt":"hi"},"exit":{"code":0,"result":{"stop":"end_turn"}},"exchanges":[
		{"n":1,"side":"model","request":{"method":"POST","header":{"A":["b"]},"body":"{}"},"note":{"role":"step","calls":[{"tool":"add"}]},
		"response":{"status":200,"chunks":[{"at":{"seq":2,"ns":5},"data":{"base64":"/w=="}}]}},{"n":2,"parent":1}]}`))
	f.Add([]byte(`{"version":2,"exchanges":[null]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		rewrite := func(data []byte) ([]byte, error) {
			transcript, err := DecodeTranscript("run.json", data)
			if err != nil {
				return nil, err
			}
			return transcript.Encode()
		}
		first, err := rewrite(data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "run.json:") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		if second, err := rewrite(first); err != nil || !bytes.Equal(first, second) {
			t.Errorf("%s comes back as %s, %v", first, second, err)
		}
	})
}
