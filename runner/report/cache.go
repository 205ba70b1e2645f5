package report

import (
	"fmt"

	"github.com/mcpconform/mcpconform/runner/xray"
)

// The most bars and diffs in a chart.
const (
	chartBars  = 100
	chartDiffs = 3
)

// cacheChart has a bar for each request. The widths are percentages of the largest request.
type cacheChart struct {
	*xray.Analysis
	Tone    string
	Rates   string
	Bars    []cacheBar
	Omitted int
}

type cacheBar struct {
	xray.Request
	Stable, Lost, Added, Read int
	Diff                      string
}

func chartOf(a *xray.Analysis) cacheChart {
	tones := map[xray.Status]string{xray.OK: "pass", xray.Warning: "should", xray.Error: "must", xray.NoModelCalls: "skip"}
	shown := a.Requests[:min(len(a.Requests), chartBars)]
	chart := cacheChart{Analysis: a, Tone: tones[a.Status], Omitted: len(a.Requests) - len(shown)}
	chart.Rates = fmt.Sprintf("~%.0f%% as sent, ~%.0f%% possible", 100*a.HitRate.AsSent, 100*a.HitRate.Possible)
	if rate := a.HitRate.Reported; rate != nil {
		chart.Rates = fmt.Sprintf("%.0f%% reported, %s", 100**rate, chart.Rates)
	}
	largest, diffs := 1, 0
	for _, r := range shown {
		largest = max(largest, r.Estimated.Input)
	}
	for _, r := range shown {
		bar, t, lost := cacheBar{Request: r}, r.Estimated, 0
		if r.Miss != nil {
			if !r.Miss.Cause.PrefixHeld() {
				lost = r.Miss.Lost
			}
			if diffs++; diffs <= chartDiffs {
				bar.Diff = r.Miss.Diff
			}
		}
		bar.Stable, bar.Lost = 100*t.Stable/largest, 100*lost/largest
		bar.Added = 100*t.Input/largest - bar.Stable - bar.Lost
		if r.Reported != nil && r.Reported.Input > 0 {
			bar.Read = 100 * t.Input / largest * r.Reported.CacheRead / r.Reported.Input
		}
		chart.Bars = append(chart.Bars, bar)
	}
	return chart
}
