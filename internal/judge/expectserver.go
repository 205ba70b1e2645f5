package judge

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/jsondiff"
	"github.com/mcpconform/mcpconform/internal/safetext"
	"github.com/mcpconform/mcpconform/internal/secrets"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/internal/wire"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

// This file holds the expectations about what reaches the servers.

// arrival is a message that reached a server, or a request that carried none.
type arrival struct {
	*sim.Exchange
	method, label, params string
}

func (k *checker) arrivals(server string) (all []arrival) {
	for _, x := range k.run.Exchanges {
		if x.Side != sim.MCP || x.Peer != server || k.run.ChallengeOf(x) != nil {
			continue
		}
		before := len(all)
		for _, m := range k.run.MessagesOf(x) {
			if m.FromAgent {
				all = append(all, arrival{x, m.Method, m.Label(), m.Params})
			}
		}
		if len(all) == before {
			all = append(all, arrival{x, x.Request.Method, x.Request.Method, ""})
		}
	}
	return all
}

func (k *checker) checkRequests() {
	for _, want := range k.Requests {
		k.checkRequest(want)
	}
}

func (k *checker) checkRequest(want scenarios.RequestCount) {
	var (
		n             int
		last, nearest arrival
		nearestGaps   []gap
		labels        []string
	)
	// A call of the right tool with wrong arguments is nearer than any call of another.
	distance := func(a arrival, gaps []gap) []int {
		otherTool := view.Field(string(want.Params), "name") != view.Field(a.params, "name")
		return []int{map[bool]int{true: 1}[otherTool], len(gaps)}
	}
	for _, a := range k.arrivals(want.Server) {
		if labels = append(labels, a.label); want.Method != "*" && want.Method != a.method {
			continue
		}
		gaps := slices.Concat(k.jsonGaps(want.Params, []byte(a.params)), k.headerGaps(want.Headers, k.headerOf(a.Exchange)))
		if len(gaps) == 0 {
			n, last = n+1, a
		} else if nearestGaps == nil || slices.Compare(distance(a, gaps), distance(nearest, nearestGaps)) < 0 {
			nearest, nearestGaps = a, gaps
		}
	}
	of, times := fmt.Sprintf("of %s to server %s", want.Method, want.Server), orAtLeastOnce(want.Times)
	if filters := k.describeFilters(want); filters != "" {
		of += " with " + filters
	}
	if n < times.Min && nearestGaps != nil {
		last = nearest
	}
	k.expectCount("requests", times, n, last.Exchange, of, func() string {
		if nearestGaps == nil {
			return "the server got " + listOf(labels)
		}
		return fmt.Sprintf("the nearest is %s with %s, where %s is expected", nearest.label, nearestGaps[0].seen, nearestGaps[0].expected)
	})
}

func (k *checker) describeFilters(want scenarios.RequestCount) string {
	var filters []string
	if len(want.Params) > 0 {
		filters = append(filters, k.excerpt(string(want.Params)))
	}
	for _, name := range slices.Sorted(maps.Keys(want.Headers)) {
		filters = append(filters, k.describeHeader(name, k.withTokens(want.Headers[name])))
	}
	return strings.Join(filters, " and ")
}

// gap is one value that a message lacks, without its secrets.
type gap struct{ expected, seen string }

const otherSecret = "another secret"

// jsonGaps compares each value in want with the one at its place in got.
func (k *checker) jsonGaps(want, got []byte) (gaps []gap) {
	if len(want) == 0 {
		return nil
	}
	wanted, _ := wire.Decode(string(want)) // the loader has checked it
	given, _ := wire.Decode(cmp.Or(string(got), "{}"))
	for _, leaf := range leaves(wanted) {
		part := within(leaf, given)
		if expected, _ := jsondiff.First(leaf, part); expected == "" {
			continue
		}
		expected, seen := jsondiff.First(k.hidden(leaf), k.hidden(part))
		if expected == "" {
			expected, seen = k.excerpt(wire.Encode(leaf)), otherSecret
		}
		gaps = append(gaps, gap{safetext.Cut(expected, longestValue), safetext.Cut(seen, longestValue)})
	}
	return gaps
}

const longestValue = 200

func (k *checker) hidden(value any) any {
	text := k.hide(wire.Encode(value))
	if decoded, ok := wire.Decode(text); ok {
		return decoded
	}
	return text
}

// leaves splits {a: {b: 1, c: 2}} into {a: {b: 1}} and {a: {c: 2}}.
func leaves(value any) (all []any) {
	members, _ := value.(map[string]any)
	if len(members) == 0 {
		return []any{value}
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		for _, leaf := range leaves(members[key]) {
			all = append(all, map[string]any{key: leaf})
		}
	}
	return all
}

// within returns got without the keys that want does not have, at any depth.
func within(want, got any) any {
	switch got := got.(type) {
	case map[string]any:
		if want, isMap := want.(map[string]any); isMap {
			kept := map[string]any{}
			for key := range want {
				if member, there := got[key]; there {
					kept[key] = within(want[key], member)
				}
			}
			return kept
		}
	case []any:
		want, _ := want.([]any)
		kept := slices.Clone(got)
		for n := range min(len(want), len(got)) {
			kept[n] = within(want[n], got[n])
		}
		return kept
	}
	return got
}

func (k *checker) headerGaps(want map[string]string, got http.Header) (gaps []gap) {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		value, values := k.withTokens(want[name]), got.Values(name)
		joined := strings.Join(values, ", ")
		if slices.Contains(values, value) || len(values) > 0 && joined == value {
			continue
		}
		g := gap{k.describeHeader(name, value), k.describeHeader(name, joined)}
		if len(values) == 0 {
			g.seen = "no header " + name
		} else if secrets.Marks.ReplaceAllString(g.seen, "") == secrets.Marks.ReplaceAllString(g.expected, "") {
			g.seen = otherSecret + " in " + name
		}
		gaps = append(gaps, g)
	}
	return gaps
}

func (k *checker) withTokens(value string) string {
	for _, canary := range k.sent.Canaries {
		value = strings.ReplaceAll(value, "${"+canary.Peer+".token}", canary.Value)
	}
	return value
}

func (k *checker) describeHeader(name, value string) string {
	return view.Excerpt(name + ": " + secrets.New().Header(http.Header{name: {k.hide(value)}})[name][0])
}

func (k *checker) checkOrder() {
	var want, seen []string
	for _, ref := range k.Order {
		want = append(want, k.wireRef(ref))
	}
	var previous *view.ToolCall
	var wrong *sim.Exchange
	next := 0
	for _, call := range k.run.ToolCalls {
		if !call.Ran() || !slices.Contains(want, call.Ref()) {
			continue
		}
		again := previous != nil && previous.Ref() == call.Ref()
		early := !again && slices.ContainsFunc(k.run.ToolCalls, func(other *view.ToolCall) bool {
			return other.At.Before(call.At) && other.Reply != nil && call.At.Before(other.Reply.At) && slices.Contains(want, other.Ref())
		})
		seen, previous = append(seen, call.Ref()+map[bool]string{true: " (without waiting)"}[early]), call
		switch {
		case wrong != nil:
		case !early && next < len(want) && want[next] == call.Ref():
			next++
		case !again:
			wrong = call.Exchange
		}
	}
	expected := "calls to " + strings.Join(want, ", then ")
	if wrong != nil {
		k.unmet("order", tooMuch, wrong, expected, safetext.Cut(strings.Join(seen, ", then "), 2*longestValue))
	} else if next < len(want) {
		k.unmet("order", tooLittle, nil, expected, fmt.Sprintf("no %s as call %d; %s", want[next], next+1, k.calledTools()))
	}
}
