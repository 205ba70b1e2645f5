package xray

import (
	"fmt"
	"slices"
	"time"

	"github.com/mcpconform/mcpconform/internal/llm"
)

// leastCached is the shortest prefix, in tokens, that most models cache, and surelyCached one that all do.
const leastCached, surelyCached = 1024, 4096

func (p *prompt) policy() llm.Cache { return p.Provider.Traits().Cache }

// estimate turns tokens as the provider counts them into ours.
func (p *prompt) estimate(counted int) int {
	return int(share(counted, p.reported.Input) * float64(p.tokens.Input))
}

// measured reports whether a real provider said what it cached of a prompt. That outweighs any estimate.
func (h *history) measured(p *prompt) bool {
	return !h.run.Captured.Scripted && p.reported != nil && p.reported.Input > 0
}

// readAllThereWas reports whether p read from the cache all that the request before it left there.
func (h *history) readAllThereWas(before, p *prompt) bool {
	if !h.measured(before) || !h.measured(p) {
		return false
	}
	held := before.reported.CacheRead + before.reported.CacheWrite
	if stride := p.policy().Stride; stride > 0 {
		held = before.reported.Input - stride
	}
	return p.reported.CacheRead > 0 && p.reported.CacheRead >= held
}

// atMostLost caps an estimate of lost tokens at those that the provider could have read from its cache, and did not.
func (h *history) atMostLost(lost int, before, p *prompt) int {
	switch {
	case !h.measured(before) || !h.measured(p):
		return lost
	case before.tooShort():
		return 0
	}
	return min(lost, max(p.estimate(min(before.reported.Input, p.reported.Input)-p.reported.CacheRead), 0))
}

func (p *prompt) tooShort() bool {
	return p.reported != nil && p.reported.CacheRead+p.reported.CacheWrite == 0 && p.reported.Input < p.policy().Minimum(p.Asked.Model)
}

// unread explains why the provider read less than half of a prefix that held. Estimates are scaled to its counts.
func (h *history) unread(before, p *prompt, stable int) *Miss {
	if p.reported == nil || p.reported.Input <= 0 || before.tooShort() {
		return nil
	}
	policy, counted := p.policy(), int(share(stable, p.tokens.Input)*float64(p.reported.Input))
	if counted < policy.Minimum(p.Asked.Model) || 2*p.reported.CacheRead >= counted {
		return nil
	}
	// The marks that count are those that put at least half of the prefix into the cache.
	marks := slices.DeleteFunc(slices.Clone(before.marks), func(mark part) bool { return 2*mark.end < stable })
	// A gateway may add marks that the recording does not show.
	cached := len(marks) > 0 || before.reported != nil && 2*(before.reported.CacheRead+before.reported.CacheWrite) >= counted
	life, pause := policy.Life, p.Began.Time-before.Began.Time
	for _, mark := range marks {
		life, pause = max(life, mark.life), min(pause, p.Began.Time-h.used[mark.prefix])
	}
	m := &Miss{Cause: Breakpoints, Against: before.N, Lost: stable - p.estimate(p.reported.CacheRead)}
	switch {
	case !cached && len(before.marks) == 0, len(marks) > 0 && len(p.marks) == 0 && p.reported.CacheWrite == 0:
		m.Message = "the prefix holds, but no mark (cache_control, cachePoint) asks the provider to cache it"
	case !cached:
		m.Message = "the prefix holds, but most of it lies past the last cache mark"
	case h.run.Captured.Timing && pause >= life:
		m.Cause, m.Message = Expired, fmt.Sprintf("the prefix holds, but it was last used %s before", pause.Round(time.Second))
	case policy.LookBack > 0 && len(marks) > 0 && !p.reaches(marks):
		m.Message = fmt.Sprintf("the prefix holds, but no cache_control mark is within %d blocks after the one that cached it", policy.LookBack)
	case counted < surelyCached:
		return nil
	default:
		m.Cause, m.Message = Unexplained, "the prefix holds, but the provider read less than half of it from its cache"
	}
	return m
}

// reaches reports whether one of p's marks looks back far enough to find what an earlier mark wrote.
func (p *prompt) reaches(written []part) bool {
	return slices.ContainsFunc(p.marks, func(mark part) bool {
		return slices.ContainsFunc(written, func(w part) bool { return mark.place >= w.place && mark.place-w.place < p.policy().LookBack })
	})
}
