package report

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestJSONRoundTrip(t *testing.T) {
	want := reportOf(lostSession("sessions/é"))
	want.Shard, want.Strict, want.Results[0].Stderr = Shard{2, 3}, true, strings.ToValidUTF8(unruly, "")
	for name, text := range asSaved(written(t, want.WriteJSON)) {
		t.Run(name, func(t *testing.T) {
			got, err := Load(fileWith(t, "my report.json", text))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestJSONListsAreNeverNull(t *testing.T) {
	wantAll(t, written(t, new(Report).WriteJSON), `"version": 1`, `"results": []`)
	wantAll(t, written(t, reportOf(result("a/b", Pass)).WriteJSON), `"findings": []`)
}

func TestLoadErrors(t *testing.T) {
	whole := written(t, reportOf(lostSession("a/b")).WriteJSON)
	for _, tc := range []struct{ name, text, wantErr string }{
		{"empty", " \n", "r.json: the file is empty"},
		{"cut off", whole[:40], "r.json:3: the report is cut off"},
		{"too many results", `{"version": 1, "results": [` + strings.Repeat("{},", 500_000) + "{}]}", "the limit of 500000 results"},
		{"two in one", whole + whole, "bad JSON"},
		{"JUnit", written(t, reportOf().WriteJUnit), "not a JSON report"},
		{"a list", "[]", "not a JSON report"},
		{"package.json", `{"name": "x", "version": "1.0.0"}`, "not a report of mcpconform"},
		{"no results", `{"version": 1}`, "not a report of mcpconform"},
		{"newer", `{"results": {}, "version": 2}`, "version 2, and this mcpconform reads up to 1"},
		{"wrong type", strings.Replace(whole, `"anthropic"`, "7", 1), "r.json:7: results.provider cannot be a JSON number"},
		{"status", strings.Replace(whole, `"fail"`, `"failed"`, 1), `results[0] has the status "failed"`},
		{"level", strings.Replace(whole, `"must"`, `"MUST"`, 1), `results[0].findings[0] has the level "MUST"`},
		{"no scenario", `{"version": 1, "results": [null]}`, "results[0] names no scenario"},
		{"shard", `{"version": 1, "results": [], "shard": {"index": 3, "count": 2}}`, "there is no shard 3/2"},
		{"deep", `{"x":` + strings.Repeat("[", 100_000), "exceeded max depth"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := Load(fileWith(t, "r.json", tc.text))
			wantError(t, err, tc.wantErr)
		})
	}
	t.Run("too large", func(t *testing.T) {
		path := fileWith(t, "r.json", "{")
		if err := os.Truncate(path, maxFileBytes+1); err != nil {
			t.Fatal(err)
		}
		_, err := Load(path)
		wantError(t, err, "limit of 128 MiB")
	})
}
