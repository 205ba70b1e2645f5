// Package core is the agent loop as a state machine. It does no I/O, reads no clock, and sees
// neither a key nor the whole transcript: it takes an [Event] and returns each [Effect] to perform.
//
//	agent := core.New(config, nil, core.Memory{})
//	for queue := []core.Event{core.Prompted{Text: "add 2 and 3"}}; len(queue) > 0; {
//		queue = append(queue[1:], perform(agent.Handle(queue[0]))...)
//	}
//	outcome := agent.Outcome()
package core

import (
	"strings"

	"github.com/mcpconform/mcpconform/reference/internal/index"
	"github.com/mcpconform/mcpconform/reference/internal/input"
	"github.com/mcpconform/mcpconform/reference/internal/provider"
)

const (
	stepCapText   = "Tool budget exhausted. Answer now with what you have."
	cancelledText = "The user cancelled this turn before it was finished."
)

// The stops that no answer gives.
const (
	StopMaxSteps  = "max_steps"
	StopError     = "error"
	StopCancelled = "cancelled"
)

// Outcome is how the run of one prompt ended.
type Outcome struct {
	Stop, Text, Error  string
	Steps, Compactions int
	Usage              map[string]float64
	Tools              []string
	Servers            []*Server
}

// Agent is the state of one conversation.
type Agent struct {
	config  input.Config
	api     provider.API
	prompt  string // the latest
	outcome Outcome
	effects []Effect // those of the event being handled

	servers   []*Server
	offered   []offer          // what the last step's request let the model call
	turn      []*slot          // the calls being run
	slots     map[string]*slot // the same by id
	settled   int              // so many at the turn's start are known not to wait
	held      []Call           // those that wait for the user
	callsSent int
	window    window
	earlier   window // before the latest prompt
	index     *index.Index
	skills    []input.SkillCard // as at the start, so that the cached prefix holds

	successor *input.Handoff // takes over at the end of the turn
}

// New returns an agent that waits for [Prompted].
func New(config input.Config, skills []input.SkillCard, memory Memory) *Agent {
	a := &Agent{config: config, api: provider.For(config.Provider), skills: skills}
	a.index = index.New(config.ToolIndex, a.roomForTools())
	for _, descriptor := range config.Servers {
		a.servers = append(a.servers, &Server{Server: descriptor, Phase: phaseConnecting})
	}
	a.recall(memory)
	return a
}

// Handle takes one event. The run is over when no effect is left to answer.
func (a *Agent) Handle(event Event) []Effect {
	a.effects = nil
	switch event := event.(type) {
	case Prompted:
		a.prompted(event.Text)
	case Retracted:
		a.window = a.earlier
	case Decided:
		a.decided(event.Allowed)
		a.proceed()
	case Connected:
		a.connected(event)
		a.proceed()
	case Returned:
		a.returned(event)
		a.proceed()
	case Relisted:
		a.relisted(event)
		a.infer()
	case Answered:
		a.answered(event.Answer)
	case Failed:
		a.failed(event)
	case Halted:
		a.halt(event)
	}
	return a.effects
}

// Outcome is complete once the run is over.
func (a *Agent) Outcome() Outcome {
	outcome := a.outcome
	outcome.Servers = a.servers
	outcome.Tools = []string{}
	for _, tool := range a.request(a.offers()).Tools {
		outcome.Tools = append(outcome.Tools, tool.Name)
	}
	return outcome
}

// prompted starts a run. Of the last one, the transcript and the servers remain.
func (a *Agent) prompted(text string) {
	a.prompt, a.outcome, a.callsSent = text, Outcome{Usage: map[string]float64{}}, 0
	a.earlier = a.window
	if strings.TrimSpace(text) == "" {
		a.fail("prompt is required")
		return
	}
	a.window = window{tokens: a.window.tokens, bytes: a.window.bytes, beyondPrompt: a.window.tokens+a.window.bytes > 0}
	a.append(a.api.UserMessage(text), false)
	for _, server := range a.servers {
		if server.Phase == phaseConnecting || server.Phase == phaseError {
			a.connect(server)
		}
	}
	a.proceed()
}

// proceed takes the next step, once every server and every call has answered.
func (a *Agent) proceed() {
	if a.isConnecting() || a.isCalling() {
		return
	}
	a.endTurn()
	a.handOver()
	if a.isWindowFull() {
		a.summarize(0)
	} else {
		a.infer()
	}
}

func (a *Agent) infer() {
	a.offered = a.offers()
	infer := Infer{Request: a.request(a.offered), Step: a.outcome.Steps + 1}
	if a.isCappedStep() {
		infer.Request.ForbidCalls, infer.Closing = true, stepCapText
	}
	a.emit(infer)
}

// isCappedStep reports whether the step being asked for is the last, and must say so.
func (a *Agent) isCappedStep() bool {
	return a.outcome.Steps+1 == a.config.MaxSteps && len(a.offered) > 0
}

func (a *Agent) request(offers []offer) provider.Request {
	request := provider.Request{Model: a.config.Model, MaxTokens: a.config.MaxTokens, Stream: a.config.Stream, ReasoningEffort: a.config.ReasoningEffort}
	request.Tools, request.System = a.present(offers)
	if a.config.Compact == input.CompactServer {
		request.CompactAtTokens = a.serverCompactionTrigger()
		request.CompactInstructions = a.config.CompactPrompt
	}
	return request
}

func (a *Agent) answered(answer provider.Answer) {
	for name, count := range answer.Usage {
		a.outcome.Usage[name] += count
	}
	if a.window.summarizing {
		a.summarized(answer)
		return
	}
	a.record(answer)

	last := a.outcome.Steps == a.config.MaxSteps
	switch hasCalls := len(answer.Calls) > 0; {
	case !hasCalls && answer.Stop != provider.Paused:
		a.outcome.Stop = string(answer.Stop)
	case last:
		a.refuseCalls(answer.Calls, "the step cap was reached")
		a.outcome.Stop = StopMaxSteps
	case answer.Stop == provider.MaxTokens:
		a.refuseCalls(answer.Calls, "the answer was cut off")
		a.outcome.Stop = string(answer.Stop)
	default:
		a.startTurn(answer.Calls)
		a.proceed()
	}
}

// record counts a step and adds it to the transcript.
func (a *Agent) record(answer provider.Answer) {
	if a.isCappedStep() {
		a.append(a.api.UserMessage(stepCapText), a.api.JoinsUserTurns())
	}
	a.outcome.Steps++
	a.outcome.Text = answer.Text
	if answer.Compacted {
		a.outcome.Compactions++
		a.emit(Replace{Messages: answer.Turn})
	} else {
		for _, message := range answer.Turn {
			a.append(message, false)
		}
	}
	a.window.noteAnswer(answer)
}

func (a *Agent) failed(event Failed) {
	if !event.TooLong || !a.makeRoom(event) {
		a.fail("inference: " + event.Error)
	}
}

// halt leaves a transcript in which every call has a result.
func (a *Agent) halt(event Halted) {
	cause := event.Error
	for _, server := range a.servers {
		if server.Phase == phaseConnecting {
			server.Phase, server.Error = phaseError, cause
		}
	}
	for _, slot := range a.turn {
		if slot.waiting {
			slot.fail("not run: " + cause)
		}
	}
	a.held = nil
	a.endTurn()
	if event.Cancelled {
		a.append(a.api.UserMessage(cancelledText), false)
		a.outcome.Stop = StopCancelled
	} else {
		a.fail(cause)
	}
}

func (a *Agent) fail(cause string) { a.outcome.Stop, a.outcome.Error = StopError, cause }

func (a *Agent) append(message provider.Message, join bool) {
	a.window.bytes += len(message)
	a.emit(Append{Message: message, Join: join})
}

func (a *Agent) emit(effect Effect) { a.effects = append(a.effects, effect) }
