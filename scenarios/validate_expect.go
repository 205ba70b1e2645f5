package scenarios

import (
	"maps"
	"slices"
	"strconv"
)

func (v *validator) checkExpect(e *Expect) {
	if len(v.at) > 1 && (e.Should != nil || e.Note != nil) {
		v.fail("should and note stand directly under expect, not inside each other")
	}
	for _, step := range slices.Sorted(maps.Keys(e.Attempts)) {
		// The step after the script may be expected not to be asked for.
		v.in(func() { v.checkStep(step, v.steps+1) }, "attempts", strconv.Itoa(step))
	}
	for _, ref := range slices.Sorted(maps.Keys(e.Calls)) {
		v.in(func() { v.checkToolRef(ref) }, "calls", string(ref))
	}
	if e.Steps != nil && e.Steps.Min > v.steps {
		v.failAt("steps", "steps expects at least %d, and the model has only %d", e.Steps.Min, v.steps)
	}
	for i, offer := range e.Offered {
		v.in(func() { v.checkStep(max(1, offer.Step), v.steps) }, "offered", i, "step")
	}
	for i, sight := range e.Sees {
		v.in(func() { v.checkStep(max(1, sight.Step), v.steps) }, "sees", i, "step")
	}
	for i, telling := range e.Told {
		v.in(func() { v.checkTelling(max(1, telling.Step), max(1, telling.Call)) }, "told", i)
	}
	for i, count := range e.Requests {
		v.in(func() { v.checkServerName(count.Server) }, "requests", i, "server")
		v.in(func() { v.checkMethod(count.Method, append([]string{"SPAWN", "*"}, methods...)) }, "requests", i, "method")
	}
}

func (v *validator) checkTelling(step, call int) {
	v.checkStep(step, v.steps)
	played := 0
	for _, turn := range v.scenario.Model {
		if played += turn.plays(); played < step {
			continue
		}
		calls := len(turn.Calls)
		for _, block := range turn.Blocks {
			if block.Call != nil {
				calls++
			}
		}
		if call > calls {
			v.fail("step %d has no call %d; it makes %d", step, call, calls)
		}
		return
	}
}

func (v *validator) checkCount(c Count) {
	if c.Max != nil && *c.Max < c.Min {
		v.fail("min is %d, which is more than max, %d", c.Min, *c.Max)
	}
}
