package rules

import (
	"slices"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var stdioRules = []*Rule{
	{
		ID: "mcp/closes-stdin-first", Level: report.Should, needs: mcpSide | script, check: checkClosesStdin,
		Requirement: "a stdio server's stdin is closed before the server is sent a signal",
		Source:      spec(allRevisions, "basic/lifecycle#shutdown"),
		Why:         "A server that is signalled at once cannot finish writing its state.",
		Fix:         "Close stdin, wait, then send SIGTERM, wait, then SIGKILL.",
	},
	{
		ID: "mcp/ends-processes", Level: report.Should, needs: mcpSide | script | exit, check: checkEndsProcesses,
		Requirement: "no stdio server outlives the agent",
		Source:      spec(allRevisions, "basic/lifecycle#shutdown"),
		Why:         "Each run leaves a process behind, with its memory, ports and locks.",
		Fix:         "Start the server in a process group of its own, and signal the group: a launcher such as npx is only its parent.",
		Excuses:     []*Excuse{staysUp},
	},
	{
		ID: "mcp/ends-replaced-process", Level: report.Should, needs: bothSides | script, check: checkEndsReplaced,
		Requirement: "a stdio server that is replaced is shut down",
		Source:      kit,
		Why:         "Old processes pile up beside the new one, and hold what it needs.",
		Fix:         "Close the old transport when reconnecting.",
	},
}

func processes(run *view.Run) []*view.Session {
	return slices.DeleteFunc(slices.Clone(run.Sessions), func(s *view.Session) bool { return s.Transport != view.Stdio })
}

// firstSignal returns the first step of a process's shutdown, or nil.
func firstSignal(process *view.Session) *sim.Exchange {
	for _, x := range process.Exchanges {
		if x.Request.Method == sim.MethodSignal {
			return x
		}
	}
	return nil
}

func checkClosesStdin(run *view.Run, t *tally) {
	for _, process := range processes(run) {
		if x, exit := firstSignal(process), exitAfter(run, process); x != nil && exit != nil && exit.Killed == "" && x.Began.Before(exit.At) {
			step := string(x.Request.Body.Bytes())
			t.expect(step == "EOF", x, "the end of its input", "%s first", step)
		}
	}
}

func checkEndsProcesses(run *view.Run, t *tally) {
	for _, process := range processes(run) {
		if spawn := process.Exchanges[0]; exitAfter(run, process).Killed == "" {
			t.on(of(process)).expect(spawn.Ending != sim.Open, spawn, "the process ends with the agent", "it was still running")
		}
	}
}

func checkEndsReplaced(run *view.Run, t *tally) {
	previous := map[string]*view.Session{}
	last := run.LastAttempt()
	for _, process := range processes(run) {
		old := previous[process.Server]
		previous[process.Server] = process
		if old == nil || exitAfter(run, old) != exitAfter(run, process) || last == nil || last.Began.Before(process.Exchanges[0].Began) {
			continue
		}
		signal := firstSignal(old)
		ended := old.Exchanges[0].Ended.Before(last.Began) || signal != nil && signal.Began.Before(last.Began)
		t.expect(ended, process.Exchanges[0], "the old process is shut down", "that of exchange %d ran on beside this one", old.Exchanges[0].N)
	}
}
