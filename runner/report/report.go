// Package report holds the verdicts of a run, and writes them for people and for programs.
//
//	r, err := report.Load("shard-1.json")
//	err = r.WriteJUnit(os.Stdout)
package report

import "github.com/mcpconform/mcpconform/runner/xray"

// Version is the version of the JSON format.
const Version = 1

// Report is the outcome of a run of scenarios, or of a check of recordings.
type Report struct {
	// Version is the version of the format.
	Version int `json:"version"`
	// Agent is the agent's name or command.
	Agent string `json:"agent"`
	// Results has a result for each scenario and provider.
	Results []Result `json:"results"`
	// Strict says that a should fails a scenario too.
	Strict bool `json:"strict,omitempty"`
	// Interrupted says that the run was stopped before every scenario had its turn.
	Interrupted bool `json:"interrupted,omitempty"`
	// NotRun counts the scenarios that a stop, such as that of --fail-fast, left without a result.
	NotRun int `json:"notRun,omitempty"`
	// Shard is the part of the selection that was run, if not all of it.
	Shard Shard `json:"shard,omitzero"`
	// ReuseSavesMs is about how much sooner the run would have ended with --reuse, if starting the agent took most of it.
	ReuseSavesMs int64 `json:"reuseSavesMs,omitempty"`
	// Unexercised lists the rules that no result put to the test.
	Unexercised []string `json:"unexercised,omitempty"`
	// Discoveries are what an exploration found, one for each rule, the most frequent first.
	Discoveries []Discovery `json:"discoveries,omitempty"`
}

// Discovery is a rule that generated scenarios broke, with the finding of the smallest scenario that still does.
type Discovery struct {
	Finding
	// Runs counts the generated scenarios that broke the rule.
	Runs int `json:"runs"`
	// Origin is the scenario that was shrunk.
	Origin string `json:"origin"`
	// Provider is the API that it ran on.
	Provider string `json:"provider"`
	// Scenario is the shrunk scenario, as YAML.
	Scenario string `json:"scenario"`
	// Turns is the length of its script.
	Turns int `json:"turns"`
	// File is where it was written.
	File string `json:"file,omitempty"`
	// Rerun is the shell command that plays it.
	Rerun string `json:"rerun,omitempty"`
}

// Shard is one part of a selection of scenarios.
type Shard struct {
	// Index is the number of the part, from 1.
	Index int `json:"index"`
	// Count is the number of parts.
	Count int `json:"count"`
}

// Result is the verdict on one scenario with one provider.
type Result struct {
	// Scenario is the scenario's id, or the recording's path.
	Scenario string `json:"scenario"`
	// Provider is the API that it ran on.
	Provider string `json:"provider"`
	// Status is the verdict.
	Status Status `json:"status"`
	// Findings lists what went wrong, the first cause first.
	Findings []Finding `json:"findings"`
	// About says what the scenario tests.
	About string `json:"about,omitempty"`
	// Generated says that an exploration made the scenario up.
	Generated bool `json:"generated,omitempty"`
	// Reason explains a skip, an inconclusive run, an error, an xfail, an xpass, or why the agent was stopped.
	Reason string `json:"reason,omitempty"`
	// OnlyWhenReused says that the scenario passes in a fresh process, and that this is its result in a reused one.
	OnlyWhenReused bool `json:"onlyWhenReused,omitempty"`
	// Reached is the evidence for a pass: the point of the scenario that the run got to.
	Reached string `json:"reached,omitempty"`
	// Missing lists the features that the scenario needs and the agent does not declare.
	Missing []string `json:"missing,omitempty"`
	// Fixed lists the rules that the baseline expects to be broken here, and that are not.
	Fixed []string `json:"fixed,omitempty"`
	// Known says that the result is inconclusive, and that the baseline lists it so.
	Known bool `json:"known,omitempty"`
	// Doubt says why the result would be inconclusive if it had no findings.
	Doubt string `json:"doubt,omitempty"`
	// Unknown lists the rules whose evidence was not captured.
	Unknown []string `json:"unknown,omitempty"`
	// Excused lists the findings that were dropped or lowered because of something that happened in the run.
	Excused []Excuse `json:"excused,omitempty"`
	// DurationMs is the time that the scenario took.
	DurationMs int64 `json:"durationMs"`
	// Stderr is the end of the agent's standard error, kept when there are findings.
	Stderr string `json:"stderr,omitempty"`
	// Out is the folder that holds the run's transcript.
	Out string `json:"out,omitempty"`
	// Transcript is the file that the show command can open: the run's transcript, or the recording that was checked.
	Transcript string `json:"transcript,omitempty"`
	// Rerun is the shell command that runs this scenario alone.
	Rerun string `json:"rerun,omitempty"`
	// Traffic is an outline of the run's exchanges.
	Traffic []Exchange `json:"traffic,omitempty"`
	// Conversation is what was said in the run, with long texts and the middle of a long run left out.
	Conversation []Event `json:"conversation,omitempty"`
	// Cache is the run's use of the prompt cache, if it made more than one model call.
	Cache *xray.Analysis `json:"cache,omitempty"`
}

// Excuse says why a rule, an expectation or a golden was not held against the agent in full.
type Excuse struct {
	// Rule is the id of the rule, expectation or golden.
	Rule string `json:"rule"`
	// Reason is what happened that excuses it.
	Reason string `json:"reason"`
}

// Status is the verdict on a scenario.
type Status string

// The statuses.
const (
	Pass         Status = "pass"         // no finding is a must, and with --strict none is a should
	Fail         Status = "fail"         // there is such a finding
	Skip         Status = "skip"         // the agent lacks a feature or an API
	Inconclusive Status = "inconclusive" // the scenario never reached its point
	XFail        Status = "xfail"        // it failed as the baseline says
	XPass        Status = "xpass"        // the baseline lists a failure that is gone
	Error        Status = "error"        // the kit's own fault
)

// Level is how much a finding weighs.
type Level string

// The levels.
const (
	Must   Level = "must"
	Should Level = "should"
	Note   Level = "note"
)

// Finding is one broken rule or expectation, at its first occurrence.
type Finding struct {
	// Rule is a rule's id, `expect/KEY` or `golden/LEVEL`.
	Rule string `json:"rule"`
	// Level is how much it weighs.
	Level Level `json:"level"`
	// Message says in one line what went wrong.
	Message string `json:"message"`
	// Exchange is the number of the exchange that shows it; 0 if no single one does.
	Exchange int `json:"exchange"`
	// Requirement is what the rule asks.
	Requirement string `json:"requirement,omitempty"`
	// Expected is what a correct agent would have done.
	Expected string `json:"expected,omitempty"`
	// Seen is what this agent did.
	Seen string `json:"seen,omitempty"`
	// Where describes the exchange.
	Where string `json:"where,omitempty"`
	// Peer is its place if it is in another run of the agent, which the scenario started. `exchange` is then 0.
	Peer PeerPlace `json:"peer,omitzero"`
	// Source is the specification or other evidence behind the rule.
	Source string `json:"source,omitempty"`
	// Error is the error that the agent itself reported.
	Error string `json:"error,omitempty"`
	// Fix says how it is usually mended.
	Fix string `json:"fix,omitempty"`
	// Advice is what the scenario adds to that.
	Advice string `json:"advice,omitempty"`
	// Declare suggests a line for the launch file, such as a waiver, if the agent seems to do this on purpose.
	Declare string `json:"declare,omitempty"`
	// Diff is a unified diff against the golden.
	Diff string `json:"diff,omitempty"`
	// Repeats counts the further occurrences.
	Repeats int `json:"repeats,omitempty"`
	// Others are the first few of those that have another message, or concern another server.
	Others []Finding `json:"others,omitempty"`
	// Cause is the rule of an earlier finding from which this one follows. A consequence is counted, not listed.
	Cause string `json:"cause,omitempty"`
	// Known says that the baseline lists it.
	Known bool `json:"known,omitempty"`
}

// PeerPlace is an exchange in a further run of the agent.
type PeerPlace struct {
	// Run counts those runs from 1.
	Run int `json:"run"`
	// Exchange is the number of the exchange in that run.
	Exchange int `json:"exchange"`
	// Transcript is the file with that run's transcript.
	Transcript string `json:"transcript,omitempty"`
}

// Exchange is the outline of one exchange, from which a sequence diagram is drawn.
type Exchange struct {
	// N is its number.
	N int `json:"n"`
	// Peer is the server's name; empty for the model.
	Peer string `json:"peer,omitempty"`
	// Ask labels the arrow of the request.
	Ask string `json:"ask"`
	// Answer labels the arrow of the answer.
	Answer string `json:"answer,omitempty"`
	// Fault is the misbehaviour that the scenario asked for here.
	Fault string `json:"fault,omitempty"`
	// Request holds the headers and the body, cut to a readable length and kept only around findings.
	Request string `json:"request,omitempty"`
	// Response is the same for the answer.
	Response string `json:"response,omitempty"`
}
