package golden

import (
	"flag"
	"os"
	"testing"

	"pgregory.net/rapid"
)

// TestMain fixes the seed of the property tests. -rapid.seed overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestQuickLookMissesNoMatch(t *testing.T) {
	for _, mask := range volatile {
		t.Run(mask.standIn, rapid.MakeCheck(func(t *rapid.T) {
			text := rapid.StringMatching(mask.pattern.String()).Draw(t, "text")
			if !mask.mayMatch(text) {
				t.Errorf("%q would not be masked", text)
			}
		}))
	}
}
