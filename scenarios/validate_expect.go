package scenarios

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

func (v *validator) checkExpect(e *Expect) {
	if len(v.at) > 1 && (e.Should != nil || e.Note != nil) {
		v.fail("put should and note directly under expect, not inside each other")
	}
	for _, step := range slices.Sorted(maps.Keys(e.Attempts)) {
		// The step after the script may be expected not to be asked for.
		v.in(func() { v.checkStep(step, v.steps+1) }, "attempts", strconv.Itoa(step))
	}
	for _, ref := range slices.Sorted(maps.Keys(e.Calls)) {
		v.in(func() { v.checkToolRef(ref) }, "calls", string(ref))
	}
	for _, n := range slices.Sorted(maps.Keys(e.Turns)) {
		if turns := 1 + len(v.scenario.Then); n < 1 || n > turns {
			v.in(func() { v.fail("there is no turn %d; the turns are 1 to %d", n, turns) }, "turns", strconv.Itoa(n))
		}
	}
	if e.Steps != nil && e.Steps.Min > v.steps {
		v.failAt("steps", "steps expects at least %d, but the script under model has only %d", e.Steps.Min, v.steps)
	}
	for i, offer := range e.Offered {
		v.in(func() { v.checkStep(max(1, offer.Step), v.steps) }, "offered", i, "step")
	}
	for i, sight := range e.Sees {
		v.in(func() { v.checkSight(sight) }, "sees", i)
	}
	for i, ask := range e.Asks {
		v.in(func() { v.checkAsk(ask) }, "asks", i)
	}
	if len(e.Order) == 1 {
		v.failAt("order", "order needs at least two calls; to count one tool's calls, use the key calls")
	}
	for i, telling := range e.Told {
		v.in(func() { v.checkTelling(max(1, telling.Step), max(1, telling.Call)) }, "told", i)
	}
	for i, count := range e.Requests {
		v.in(func() { v.checkServerName(count.Server) }, "requests", i, "server")
		v.in(func() { v.checkMethod(count.Method, append([]string{"SPAWN", "*"}, methods...)) }, "requests", i, "method")
		v.in(func() { v.checkFilters(count) }, "requests", i)
	}
}

func (v *validator) checkSight(s Sight) {
	v.in(func() { v.checkStep(max(1, s.Step), v.steps) }, "step")
	v.exactlyOne("an entry of sees", given{"text", s.Text != ""}, given{"matches", s.Matches != ""})
	switch pattern, err := regexp.Compile(s.Matches); {
	case err != nil:
		v.failAt("matches", "matches is not a valid regular expression (RE2 syntax): %v", err)
	case s.Matches != "" && pattern.MatchString(""):
		v.failAt("matches", "%.80q matches even an empty text, so it checks nothing; make it require at least one character", s.Matches)
	case strings.Contains(s.Matches, "\b"):
		v.failAt("matches", `in double quotes, \b is a backspace; put single quotes around the expression`)
	}
}

func (v *validator) checkAsk(a Ask) {
	v.in(func() { v.checkStep(max(1, a.Step), v.steps) }, "step")
	v.checkObject("body", a.Body)
	v.checkExpectedHeaders(a.Headers)
	if reflect.DeepEqual(a, Ask{Step: a.Step}) {
		v.fail("an entry of asks needs a setting, such as model or temperature")
	}
}

func (v *validator) checkExpectedHeaders(headers map[string]string) {
	v.checkHeaders(headers)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		for _, match := range address.FindAllStringSubmatch(headers[name], -1) {
			if server := v.servers[match[1]]; match[2] != "token" || server == nil || !server.Bearer {
				v.in(func() {
					v.fail("%s cannot be used in an expected header; only ${SERVER.token} can, for a server with bearer: true", match[0])
				}, "headers", name)
			}
		}
	}
}

// checkFilters refuses params and headers that no message can have, since times: 0 would then always hold.
func (v *validator) checkFilters(count RequestCount) {
	server := v.servers[count.Server]
	v.checkObject("params", count.Params)
	v.checkExpectedHeaders(count.Headers)
	if len(count.Headers) > 0 && server.Transport == "stdio" {
		v.failAt("headers", "server %s is reached by stdio, which has no headers", server.Name)
	}
	if len(count.Params) > 0 && slices.Contains([]string{"GET", "DELETE", "SPAWN"}, count.Method) {
		v.failAt("params", "%s has no params; give a JSON-RPC method", count.Method)
	}
	if count.Method != "tools/call" {
		return
	}
	for key := range gjson.ParseBytes(count.Params).ForEach {
		if !slices.Contains([]string{"name", "arguments", "_meta", "task", "inputResponses", "requestState"}, key.Str) {
			v.in(func() {
				v.fail("the params of tools/call have no %.80q; write {name: TOOL, arguments: {...}}", key.Str)
			}, "params", key.Str)
		}
	}
	if name := gjson.GetBytes(count.Params, "name"); name.Exists() && server.Real == nil && !server.hasFiller(name.String()) {
		names := server.stockTools()
		for _, tool := range server.Tools {
			names = append(names, cmp.Or(tool.ListedAs, tool.Name))
		}
		for _, turn := range v.scenario.Model {
			for _, block := range turn.Parts() {
				if block.Call != nil && block.Call.Unknown != "" {
					names = append(names, block.Call.Unknown)
				}
			}
		}
		v.in(func() { v.checkName("tool", name.String(), names) }, "params", "name")
	}
}

func (v *validator) checkTelling(step, call int) {
	v.checkStep(step, v.steps)
	if calls := len(callsOf([]Turn{v.scenario.entryAt(step)})); call > calls {
		v.fail("step %d has no call %d; it makes %d", step, call, calls)
	}
}

func (v *validator) checkCount(c Count) {
	if c.Max != nil && *c.Max < c.Min {
		v.fail("min is %d, which is more than max, %d", c.Min, *c.Max)
	}
}
