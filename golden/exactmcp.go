package golden

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/sim"
)

// serverLines gives the MCP traffic before each request to the model and after the last, by server,
// and apart from that the traffic whose moment no agent controls.
func serverLines(run *view.Run, requests []*view.Inference) (phases [][]string, anytime []string) {
	byServer := make([]map[string][]string, len(requests)+1)
	for _, x := range run.Exchanges {
		// How a process is seen to end depends on the moment of the agent's exit; rules judge that.
		if x.Side != sim.MCP || x.Request.Method == sim.MethodSignal {
			continue
		}
		// Which requests meet a token's end is a race. Each is there when it is sent again.
		if run.ChallengeOf(x) != nil {
			continue
		}
		phase := sort.Search(len(requests), func(n int) bool { return x.Began.Before(requests[n].Began) })
		if byServer[phase] == nil {
			byServer[phase] = map[string][]string{}
		}
		what, ordered := describeExchange(run, x)
		line := strings.TrimSpace(oneLine(x.Request.Method + " " + what + mcpHeaders(x)))
		if ordered {
			byServer[phase][x.Peer] = append(byServer[phase][x.Peer], line)
		} else {
			anytime = append(anytime, "server "+x.Peer+" also "+line)
		}
	}
	phases = make([][]string, len(byServer))
	for phase, servers := range byServer {
		for _, server := range slices.Sorted(maps.Keys(servers)) {
			phases[phase] = append(phases[phase], prefixed("server "+server+" ", foldLong(sortCalls(servers[server])))...)
		}
	}
	anytime = append(anytime, loginLines(run)...)
	slices.Sort(anytime)
	// How often a stream is opened again depends on how long the run takes.
	return phases, slices.CompactFunc(anytime, func(a, b string) bool { return a == b && strings.Contains(a, " also GET") })
}

// loginLines gives each kind of request of a login once, with the names of its parameters. Their values change with every login.
func loginLines(run *view.Run) (lines []string) {
	for _, l := range run.Logins {
		for _, a := range l.Requests {
			names := slices.Concat(slices.Collect(maps.Keys(a.Params)), slices.Collect(maps.Keys(gjson.ParseBytes(a.Request.Body.Bytes()).Map())))
			slices.Sort(names)
			lines = append(lines, oneLine(strings.Join(append([]string{"server", l.Server, "login", run.Label(a.Exchange)}, names...), " ")))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func describeExchange(run *view.Run, x *sim.Exchange) (what string, ordered bool) {
	ordered = x.Request.Method == sim.MethodSpawn
	for _, m := range run.MessagesOf(x) {
		if m.FromAgent {
			what += describeMessage(m) + " "
			ordered = m.Method != "" && m.Method != "notifications/cancelled"
		}
	}
	return what, ordered
}

func describeMessage(m *view.Message) string {
	switch {
	case m.Malformed:
		return shortText(m.Raw)
	case m.Method == "notifications/cancelled":
		id := view.Canonical(view.Field(m.Params, "requestId"))
		for _, request := range m.Session.Messages {
			if request.FromAgent && request.IsRequest() && view.Canonical(request.ID) == id {
				return m.Method + " for " + request.Label()
			}
		}
		return m.Method
	case m.Method == "" && m.Error != "":
		return m.Label()
	case m.Method == "":
		return m.Label() + " " + render("", gjson.Parse(m.Result))
	}
	params := m.Params
	for _, path := range []string{"clientInfo", `_meta.io\.modelcontextprotocol/clientInfo`} {
		params, _ = sjson.Delete(params, path) // These paths are valid.
	}
	if view.Field(params, "_meta.progressToken") != "" {
		params, _ = sjson.Set(params, "_meta.progressToken", "ID")
	}
	if view.Canonical(view.Field(params, "_meta")) == "{}" {
		params, _ = sjson.Delete(params, "_meta")
	}
	if params == "" || view.Canonical(params) == "{}" {
		return m.Method
	}
	return m.Method + " " + render("", gjson.Parse(params))
}

// tokenNumber is in the stand-in for a login's token. It depends on how many an agent asked for.
var tokenNumber = regexp.MustCompile(`(\[canary:access token) \d+`)

// mcpHeaders leaves out Accept and Content-Type, which rules judge.
func mcpHeaders(x *sim.Exchange) string {
	var headers []string
	for name, values := range x.Request.Header {
		name = strings.ToLower(name)
		if strings.HasPrefix(name, "mcp-") || slices.Contains([]string{"authorization", "last-event-id", "x-fetch-url"}, name) {
			headers = append(headers, name+"="+tokenNumber.ReplaceAllString(maskPorts(strings.Join(values, ",")), "$1"))
		}
	}
	if len(headers) == 0 {
		return ""
	}
	slices.Sort(headers)
	return fmt.Sprintf("[%s]", strings.Join(headers, " "))
}

// sortCalls sorts each stretch of calls, since parallel ones arrive in any order.
func sortCalls(lines []string) []string {
	for from := 0; from < len(lines); from++ {
		to := from
		for to < len(lines) && strings.Contains(lines[to], " tools/call {") {
			to++
		}
		slices.Sort(lines[from:to])
		from = to
	}
	return lines
}

func foldLong(lines []string) []string {
	const mostListed = 24
	if len(lines) <= mostListed {
		return lines
	}
	middle := lines[mostListed/4 : len(lines)-2]
	folded := fmt.Sprintf("... %d more, sha256 %s", len(middle), hash(strings.Join(middle, "\n")))
	return slices.Replace(lines, mostListed/4, len(lines)-2, folded)
}
