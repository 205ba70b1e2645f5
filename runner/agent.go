package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/launch"
	"github.com/mcpconform/mcpconform/internal/ports"
	"github.com/mcpconform/mcpconform/internal/rules"
	"github.com/mcpconform/mcpconform/internal/secrets"
	"github.com/mcpconform/mcpconform/internal/user"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs"
)

// agent runs the agent under test against a scenario's stubs, whether it is a function or a child process.
type agent struct {
	params  Params
	spec    *launch.Spec
	secrets *secrets.Redactor
	// given are the secrets in its variables and arguments.
	given []string
	// patience multiplies the time limits.
	patience time.Duration
	// reuse says that one process plays many scenarios.
	reuse bool
	// worker is the process that plays this one. Nil means that it gets its own.
	worker *worker
	// cpus is what the run shares with others.
	cpus cpus
	// requested, if set, is called at the agent's first request.
	requested func(warm bool)
}

func newAgent(p Params) (a *agent, err error) {
	a = &agent{params: p, patience: firstTry}
	switch {
	case p.Command != nil && p.Launch != "":
		return nil, errors.New("the agent is given twice: use --agent or a command after --, not both")
	case (p.Main != nil) == (p.Command != nil || p.Launch != ""):
		return nil, errors.New("give the agent as one of Main, Command and Launch")
	case p.InMemory && p.Main == nil:
		return nil, errors.New("only an agent in this process can reach the in-memory network")
	case p.Main != nil:
		a.spec = launch.InProcess(func(ctx context.Context, given launch.Process) int { return p.Main(ctx, Process(given)) })
	case p.Launch == "":
		a.spec = launch.Command(p.Command)
	default:
		if a.spec, err = launch.Load(p.Launch); err != nil {
			return nil, err
		}
	}
	if p.ACP {
		if err := a.spec.UseACP(); err != nil {
			return nil, err
		}
	}
	if a.reuse = (p.Reuse || a.spec.Reuse) && !p.NoReuse; a.reuse {
		if err := a.spec.CannotLoop(); err != nil {
			return nil, err
		}
	}
	// An exact golden holds the exit status.
	a.reuse = a.reuse && !p.Update
	variables, err := launch.Extra(p.Env)
	argv, declared := a.spec.Fixed()
	variables = append(variables, declared...)
	own := secrets.New()
	own.Environment(variables)
	own.LearnCommand(argv)
	a.given, a.secrets = own.Values(), secrets.New()
	a.secrets.Environment(variables)
	a.secrets.Environment(os.Environ())
	// The shell may have put any of the user's variables into the command.
	for _, value := range a.secrets.Values() {
		if strings.Contains(strings.Join(slices.Concat(argv, variables), " "), value) {
			a.given = append(a.given, value)
		}
	}
	if p.Command != nil {
		a.spec.Name = a.quote(p.Command)
	}
	return a, err
}

func (a agent) withPatience(patience time.Duration) agent {
	a.patience = patience
	return a
}

func (a *agent) name() string { return a.secrets.Text(cmp.Or(a.params.Name, a.spec.Name)) }

// variableMark matches the placeholder of a variable's secret, as it is quoted for a shell.
var variableMark = regexp.MustCompile(`\\\[redacted-([A-Za-z_]\w*)\]`)

// quote returns a command line for a shell, without its secrets. One that came from a variable is given by that.
func (a *agent) quote(argv []string) string {
	return variableMark.ReplaceAllString(launch.Quote(a.secrets.Command(argv)), `"$$$1"`)
}

func (a *agent) jobs() int {
	// An agent in this process spends its time waiting for the scenarios' deadlines and retry delays.
	const waitersPerCPU = 16
	if a.params.Main != nil {
		return cmp.Or(a.params.Jobs, waitersPerCPU*runtime.GOMAXPROCS(0))
	}
	return cmp.Or(a.params.Jobs, runtime.GOMAXPROCS(0))
}

// play returns the transcript of one run, with every key masked, and adds its peers' runs to others.
// It fails only if the run could not begin, or a real server let it down.
func (a *agent) play(ctx context.Context, c Case, lenient bool, others *peers) (*sim.Transcript, launch.Job, error) {
	var lease ports.Lease
	defer lease.Release()
	var network sim.Network = &lease
	serial := 0
	if a.worker != nil {
		network, serial = a.worker.network, int(serials.Add(1))
	} else if a.params.InMemory && !slices.Contains(c.Scenario.AllNeeds(), "stdio") {
		network = &sim.MemoryNetwork{}
	}
	options := stubs.Options{
		Network: network, Provider: c.Provider, Model: cmp.Or(a.params.Model, a.spec.Model[c.Provider]), Lenient: lenient,
		Serial: serial, AllowReal: a.params.AllowReal, Finish: cmp.Or(a.params.Finish, a.spec.Finish),
	}
	// The preflight is about the agent's wiring, which a filter could only obscure.
	if !lenient {
		options.Extensions = a.params.Extensions
	}
	options.RunPeer = func(ctx context.Context, peer string, world *stubs.World) (string, error) {
		own := *a
		own.worker = nil
		transcript, _, err := own.playIn(ctx, world, &scenarios.Scenario{Timeout: c.Scenario.Timeout}, network)
		if err != nil {
			return "", err
		}
		return others.finished(ctx, peer, view.Of(transcript))
	}
	world, err := stubs.Start(c.Scenario, options)
	if err != nil {
		return nil, launch.Job{}, err
	}
	defer world.Close()
	return a.playIn(ctx, world, c.Scenario, network)
}

func (a *agent) playIn(ctx context.Context, world *stubs.World, s *scenarios.Scenario, network sim.Network) (_ *sim.Transcript, _ launch.Job, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stoppedAt, prompted := make(chan sim.Moment, 1), make(chan struct{}, len(s.Then))
	warm := a.worker.warm()
	go func() {
		if limit := a.awaitLimit(ctx, s, world, warm, prompted); limit != nil {
			stoppedAt <- world.Now()
			stop(limit)
		}
	}()

	job := launch.Job{Input: world.Input(), Environ: world.Environ(), Extra: a.params.Env, Now: world.Now, Network: network}
	job.Logins, job.LoggedIn = world.Logins(), func() { world.Fire("start") }
	var turns []*sim.Turn
	var exit *sim.Exit
	if a.worker != nil {
		world.Fire("prompt 1")
		exit, err = a.worker.run(ctx, job, world.Started())
	} else {
		turns, exit, err = user.Play(ctx, user.Params{
			Scenario: s, World: world, Agent: a.spec, Job: job, Patience: a.turnLimit(s) / 3,
			Model:    func(provider string) string { return a.spec.Model[provider] },
			Prompted: func() { prompted <- struct{}{} },
		})
	}
	if err != nil {
		return nil, job, err
	}
	transcript := world.Finish(exit, turns...)
	if exit.Killed != "" && len(stoppedAt) > 0 {
		cutAt(transcript, <-stoppedAt)
	}
	// The refusal of a request can end the agent before the kit does, and the limit is still the cause.
	if excess := world.Excess(); excess != "" {
		transcript.Exit.Killed = cmp.Or(exit.Killed, "it sent "+excess)
		keepStart(transcript)
	}
	hidden := a.given
	if a.worker != nil {
		hidden = append(a.worker.complete(transcript), hidden...)
	}
	transcript.Mask(hidden)
	return transcript, job, world.Err()
}

// cutAt ends a transcript where the kit stopped the agent, which is not to blame for what it does as it dies.
func cutAt(t *sim.Transcript, end sim.Moment) {
	t.Exit.At = end
	t.Exchanges = slices.DeleteFunc(t.Exchanges, func(x *sim.Exchange) bool { return end.Before(x.Began) })
	for _, x := range t.Exchanges {
		if end.Before(x.Ended) {
			x.Ended, x.Ending = end, sim.Open
		}
	}
}

// keepStart cuts a flood of requests down to what shows its cause. Decoding it all takes several times its size.
func keepStart(t *sim.Transcript) {
	room := 32 << 20
	for _, x := range t.Exchanges {
		if room < 0 {
			t.Exit.Killed += ", and the record is cut short"
			cutAt(t, sim.Moment{Seq: x.Began.Seq - 1, Time: x.Began.Time})
			return
		}
		room -= x.Request.Body.Len()
	}
}

// awaitLimit returns the first limit that the run passes, or nil once ctx ends.
func (a *agent) awaitLimit(ctx context.Context, s *scenarios.Scenario, world *stubs.World, warm bool, prompted <-chan struct{}) error {
	toStart := a.patience * cmp.Or(a.params.Timeout, max(a.spec.Timeout, startLimit))
	if warm {
		toStart = min(toStart, warmLimit)
	}
	timer := time.NewTimer(toStart)
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return nil
	case <-timer.C:
		return fmt.Errorf("it sent no request in %s", toStart)
	case <-world.Started():
	}
	if a.requested != nil {
		a.requested(warm)
	}
	limit := a.turnLimit(s)
	for since := "its first request"; ; since = "the last prompt" {
		timer.Reset(limit)
		select {
		case <-ctx.Done():
			return nil
		case <-timer.C:
			return fmt.Errorf("%s %s after %s", rules.TimeLimit, limit, since)
		case <-world.Overrun():
			return errors.New("it sent " + world.Excess())
		case <-prompted:
		}
	}
}

// turnLimit is the time that each turn has.
func (a *agent) turnLimit(s *scenarios.Scenario) time.Duration {
	return a.patience * max(cmp.Or(a.params.Timeout, a.spec.Timeout, runLimit), s.Timeout)
}
