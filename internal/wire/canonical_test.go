package wire

import "testing"

// FuzzCanonical holds the shortcut for texts that are canonical already to what decoding and encoding give.
func FuzzCanonical(f *testing.F) {
	for _, text := range []string{
		`{"a":1,"b":[true,null,"<x>",-0,{},[]]}`, `{"b":1,"a":2}`, `{"a":1,"a":2}`, `{"":1,"":2}`, `{"a": 1}`, ` [1]`, `[ ]`, `{ }`,
		`[1.0]`, `[1E2]`, `["\u0041"]`, `["\/"]`, "[\"\u2028\"]", "[\"\xff\"]", "[\"\x7f\"]", `{"a":{"c":1,"b":2}}`, `{"a":"b","c":"a"}`,
		`{"a!":1,"a":2}`, `{"a":1`, `"x"`, `-12345678901234567890123`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want := text
		if value, ok := Decode(text); ok {
			want = Encode(value)
		}
		if got := Canonical(text); got != want {
			t.Errorf("Canonical(%q) = %q, want %q", text, got, want)
		}
	})
}
