package judge

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

// irregularity is a place at which the stubs did something out of the ordinary.
type irregularity struct {
	*sim.Exchange
	// what names it, as in "the failed call".
	what string
	// harmful says that it can cost a right agent its run, whether or not the scenario says so.
	harmful bool
}

func (i irregularity) String() string {
	if i.unseen() {
		return i.what
	}
	return fmt.Sprintf("%s in exchange %d", i.what, i.N)
}

// unseen reports whether the traffic has no trace of it: a refused connection reaches no stub.
func (i irregularity) unseen() bool { return i.N == 0 }

// irregularities returns those that the agent met, in order.
func irregularities(run *view.Run, s *scenarios.Scenario) (met []irregularity) {
	for _, server := range s.Servers {
		if server.Dead && server.Transport != "stdio" {
			met = append(met, irregularity{&sim.Exchange{Side: sim.MCP, Peer: server.Name}, "the dead server " + server.Name, true})
		}
	}
	calls := map[*sim.Exchange]*view.ToolCall{}
	for _, call := range run.ToolCalls {
		calls[call.Exchange] = call
	}
	// If a scenario scripts no fault or oddity, what it tests is the servers' listing.
	inListing := !isScripted(s)
	for _, x := range run.Exchanges {
		add := func(what string, harmful bool) { met = append(met, irregularity{x, what, harmful}) }
		fault, server, call := x.Note.Fault, serverOf(s, x), calls[x]
		switch turn := turnOf(s, run.InferenceOf(x)); {
		case fault.Played():
			add("the fault `"+fault.String()+"`", fault.Harmful())
		case turn != nil && turn.Delay > 0 && x.Ending == sim.Abandoned:
			add("the late answer", true)
		case turn != nil && x.Response.Status == 200 && !isPlain(*turn):
			add("the irregular answer", slices.ContainsFunc(turn.Parts(), isBadCall))
		case turn != nil && turn.Repeat > 1 && entryAt(s, x.Note.Step-1) == entryAt(s, x.Note.Step):
			add("the repeated answer", false)
		case server == nil:
		case run.ChallengeOf(x) != nil:
			if inListing {
				add("the request for a login", false)
			}
		case call != nil && call.Failed && !call.Refused():
			add("the failed call", true)
		case call != nil && slices.ContainsFunc(server.Tools, func(t scenarios.Tool) bool { return listedAs(t) == call.Tool && hasDelivery(t) }):
			add("the irregular result", call.Reply == nil)
		case !isZero(server.Stream) && strings.HasPrefix(x.Response.Header.Get("Content-Type"), "text/event-stream"):
			add("the irregular event stream", false)
		case server.Stdio.Linger != "" && x.Request.Method == sim.MethodSignal:
			add("the lingering process", false)
		case (isOld(server) || inListing && (server.Revision != "" || server.Capabilities != nil)) && answers(run, x, "initialize", "server/discover"):
			add("the server's handshake", false)
		case inListing && answers(run, x, "tools/list"):
			add("the listing", false)
		}
	}
	return met
}

// isScripted reports whether a scenario tells its stubs to do something irregular at some place.
func isScripted(s *scenarios.Scenario) bool {
	return slices.ContainsFunc(s.Script(), func(t scenarios.Turn) bool { return !isPlain(t) || len(t.Faults) > 0 || t.Repeat > 1 }) ||
		slices.ContainsFunc(s.Servers, func(server scenarios.Server) bool {
			return server.Dead || len(server.Faults) > 0 || server.PostTo != "" || server.Paging != "" || server.Discover == "silence" ||
				server.OAuth != nil && isIrregularLogin(server.OAuth) ||
				!isZero(server.Stream) || len(server.Stdio.Noise) > 0 || server.Stdio.Linger != "" ||
				slices.ContainsFunc(server.Tools, func(t scenarios.Tool) bool { return t.IsError || hasDelivery(t) })
		})
}

func isIrregularLogin(o *scenarios.OAuth) bool {
	return len(o.Expire)+len(o.Faults)+len(o.ToolScopes) > 0 || o.Wrong != ""
}

// isPlain reports whether a turn's answer is text, thoughts and proper calls, sent in the usual way.
func isPlain(t scenarios.Turn) bool {
	odd := func(b scenarios.Block) bool {
		return isBadCall(b) || b.Call != nil && b.Call.ID != nil || b.Say != nil && *b.Say == ""
	}
	return t.Stop == "" && t.Usage == nil && t.Summary == nil && t.Compaction == nil && !t.Unstreamed && isZero(t.Stream) &&
		len(t.Quirks) == 0 && len(t.Parts()) > 0 && !slices.ContainsFunc(t.Parts(), odd)
}

// isOld reports whether a server speaks only revisions that a client may have dropped.
func isOld(server *scenarios.Server) bool {
	return server.Revision != "" && server.Revision < "2025-11-25"
}

func isBadCall(b scenarios.Block) bool {
	return b.Call != nil && (b.Call.Unknown != "" || b.Call.Unoffered || b.Call.RawArgs != nil)
}

func hasDelivery(t scenarios.Tool) bool {
	return !isZero(t.Delivery) || slices.ContainsFunc(t.Cases, func(c scenarios.Case) bool { return !isZero(c.Delivery) })
}

func isZero(value any) bool { return reflect.ValueOf(value).IsZero() }

// answers reports whether an exchange carries a request of one of the methods, which was answered.
func answers(run *view.Run, x *sim.Exchange, methods ...string) bool {
	return slices.ContainsFunc(run.MessagesOf(x), func(m *view.Message) bool {
		return m.FromAgent && m.Reply != nil && slices.Contains(methods, m.Method)
	})
}

func serverOf(s *scenarios.Scenario, x *sim.Exchange) *scenarios.Server {
	if at := slices.IndexFunc(s.Servers, func(server scenarios.Server) bool { return x.Side == sim.MCP && server.Name == x.Peer }); at >= 0 {
		return &s.Servers[at]
	}
	return nil
}

// turnOf returns the turn that a request asked for, or nil.
func turnOf(s *scenarios.Scenario, i *view.Inference) *scenarios.Turn {
	if i == nil || i.Role != sim.RoleStep {
		return nil
	}
	return turnAt(s, i.Step)
}

// turnAt returns the turn of a step, or nil if the script has no such step.
func turnAt(s *scenarios.Scenario, step int) *scenarios.Turn {
	if n := entryAt(s, step); n >= 0 {
		return &s.Script()[n]
	}
	return nil
}

// entryAt returns the index of a step's entry in the script, or -1.
func entryAt(s *scenarios.Scenario, step int) int {
	for n, turn := range s.Script() {
		if step < 1 {
			break
		}
		if step -= max(turn.Repeat, 1); step < 1 {
			return n
		}
	}
	return -1
}
