package report

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func shard(name string, index, count int, results ...Result) Part {
	r := reportOf(results...)
	r.Shard = Shard{index, count}
	return Part{name, r}
}

func TestMergedShardsEqualTheWholeRun(t *testing.T) {
	want := largeRun()
	var parts []Part
	for i := range 4 {
		parts = append(parts, shard(fmt.Sprint(i), i+1, 4))
		parts[i].Report.Unexercised = append([]string{fmt.Sprint("elsewhere/", i)}, want.Unexercised...)
	}
	for i, res := range want.Results {
		parts[i%4].Report.Results = append(parts[i%4].Report.Results, res)
	}
	slices.Reverse(parts)
	got, err := Merge(parts...)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(written(t, want.WriteJSON), written(t, got.WriteJSON)); diff != "" {
		t.Error(diff)
	}
}

func TestMergeTakesAShardedRunForEachProvider(t *testing.T) {
	a, b := result("a", Pass), result("b", Pass)
	parts := []Part{shard("1", 1, 2, a), shard("2", 2, 2, b), shard("3", 1, 2, onOpenAI(a)), shard("4", 2, 2, onOpenAI(b))}
	parts[2].Report.Interrupted = true
	got, err := Merge(parts...)
	if err != nil || len(got.Results) != 4 || !got.Interrupted {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestMergeErrors(t *testing.T) {
	a, b := result("a", Pass), result("b", Pass)
	strict := shard("s.json", 0, 0, b)
	strict.Report.Strict = true
	for _, tc := range []struct {
		name    string
		parts   []Part
		wantErr string
	}{
		{"none", nil, "no report"},
		{"missing", []Part{shard("x", 1, 4, a), shard("y", 3, 4, b)}, "missing shard 2/4, 4/4"},
		{"nearly all missing", []Part{shard("x", 1, 1<<30, a)}, "11/1073741824, …"},
		{"doubled", []Part{shard("x", 1, 2, a), shard("y", 2, 2, b), shard("z", 2, 2, b)}, "shard 2/2 is given 2 times: y and z"},
		{"doubled for missing", []Part{shard("x", 1, 2, a), shard("y", 1, 2, a)}, "missing shard 2/2; shard 1/2 is given 2 times: x and y"},
		{"all doubled", []Part{shard("x", 1, 1, a), shard("y", 1, 1, a)}, "shard 1/1 is given twice: x and y"},
		{"different counts", []Part{shard("x", 1, 2, a), shard("y", 2, 3, b)}, "x is shard 1/2 but y is shard 2/3"},
		{"overlap", []Part{shard("x", 0, 0, a, b), shard("y", 0, 0, b)}, "b (anthropic) is given twice: in x and in y"},
		{"strict", []Part{shard("x", 0, 0, a), strict}, "only one of x and s.json was run with --strict"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := Merge(tc.parts...)
			wantError(t, err, tc.wantErr)
		})
	}
}
