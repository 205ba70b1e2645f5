package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/mark"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
)

var toolRules = []*Rule{
	{
		ID: "tools/offered", Level: report.Must, Effect: Symptom, needs: bothSides | script, check: checkOffered,
		Requirement: "every ordinary tool that a healthy server listed is offered to the model",
		Source:      kit,
		Why:         "The model cannot use a tool that it does not know of, and nothing says that one is missing.",
		Fix:         "Append each page and each server's tools, keyed by server and name, and wait for them before the first request.",
		Excuses: []*Excuse{
			stepCap, ownStepCap, oddTool, oddParameter, illegalListing, manyTools, toolChanged, listingFailed, listingSlow,
			requestFailed, sessionOver, serverGone,
		},
	},
	{
		ID: "tools/offered-once", Level: report.Should, needs: bothSides | script, check: checkOfferedOnce,
		Requirement: "a tool is offered under one name",
		Source:      kit,
		Why:         "Each copy costs tokens in every request, and the list grows with each new listing.",
		Fix:         "Replace a server's tools when listing again, and drop an entry that a page repeats.",
	},
	{
		ID: "tools/keep-parameters", Level: report.Must, needs: bothSides | script, check: checkParameters,
		Requirement: "a tool is offered with the parameters of its schema (a should for their types, their fields, and which are required)",
		Source:      kit,
		Why:         "The model cannot pass an argument that it was not told of.",
		Fix:         "Pass inputSchema on as it came, and change only what the provider would refuse.",
		Excuses:     []*Excuse{oddTool},
	},
	{
		ID: "tools/follow-list-changes", Level: report.Should, Effect: Derails, needs: bothSides | end, check: checkListChanges,
		Requirement: "after notifications/tools/list_changed the tools are listed again",
		Source:      kit,
		Why:         "The model keeps tools that are gone, and never learns of new ones.",
		Fix:         "Mark the server's list as stale in the notification's handler, and list before the next request.",
	},
}

// Only the first step is judged: later, servers and their lists may have changed.
func checkOffered(run *view.Run, t *tally) {
	step := run.Step(1)
	if step == nil || step.Last().Note.Hidden || !step.Last().Answered() {
		return
	}
	first, judged := step.Last(), map[string]bool{}
	available := run.Available(first)
	// Each of several agents has some of the tools.
	for i := range attempts(run) {
		if i.Note.Conversation == i.Step {
			available = append(available, run.Available(i)...)
		}
	}
	slices.Sort(available)
	for _, tool := range run.Listed {
		if ref := tool.Ref(); tool.In.At.Before(first.Began) && tool.Marker != "" && !judged[ref] {
			judged[ref] = true
			_, found := slices.BinarySearch(available, ref)
			t.on(during(span{to: first.Began}, toolRef(ref), serverName(tool.Server), first.Exchange, theRun{})).expect(found, first.Exchange,
				fmt.Sprintf("%s, listed in exchange %d", ref, tool.In.Exchange.N), "it is not among the request's tools")
		}
	}
}

func checkOfferedOnce(run *view.Run, t *tally) {
	for i := range attempts(run) {
		names := map[string]string{}
		for _, tool := range i.Asked.Tools {
			// A dispatcher's description may hold many markers, and a search may find a tool again.
			if markers := mark.Markers(tool.Description); len(markers) == 1 && !tool.Found {
				other, twice := names[markers[0]]
				t.expect(!twice || other == tool.Name, i.Exchange, "one entry for each tool", "%s and %s are the same tool", other, tool.Name)
				names[markers[0]] = tool.Name
			}
		}
	}
}

func checkParameters(run *view.Run, t *tally) {
	listed := map[string]*view.ListedTool{}
	for _, tool := range run.Listed {
		listed[tool.Marker] = tool
	}
	delete(listed, "")
	for i := range attempts(run) {
		for _, offered := range i.Asked.Tools {
			markers := mark.Markers(offered.Description)
			if len(markers) != 1 || listed[markers[0]] == nil {
				continue
			}
			tool := listed[markers[0]]
			compareParameters(t.on(of(toolRef(tool.Ref()))), i, tool, offered.Schema)
			delete(listed, markers[0])
		}
	}
}

func compareParameters(t *tally, i *view.Inference, tool *view.ListedTool, schema string) {
	required := func(schema string) (names []string) {
		for _, name := range gjson.Get(schema, "required").Array() {
			names = append(names, name.Str)
		}
		return names
	}
	listed, properties := gjson.Get(tool.Schema, "properties").Map(), gjson.Get(schema, "properties").Map()
	for _, key := range gjson.Get(tool.Schema, "properties.@keys").Array() {
		name := key.Str
		if _, kept := properties[name]; !kept {
			// A name that a provider refuses may be changed, and a dispatcher has a schema of its own.
			t.expectAt(mustIf(ordinaryName.MatchString(name) && !strings.Contains(schema, `"`+name+`"`)), !portableParameter.MatchString(name), i.Exchange,
				fmt.Sprintf("the parameter %s of %s", name, tool.Ref()), "%s", view.Excerpt(schema))
			continue
		}
		compareShapes(t, i, name+" of "+tool.Ref(), listed[name], properties[name])
		t.expectAt(report.Should, !slices.Contains(required(tool.Schema), name) || slices.Contains(required(schema), name), i.Exchange,
			fmt.Sprintf("%s among the required parameters of %s", name, tool.Ref()), "%s", view.Excerpt(schema))
	}
}

// compareShapes asks that a parameter keeps its plain type, and the fields inside it. Unions and references are not checked.
func compareShapes(t *tally, i *view.Inference, name string, listed, offered gjson.Result) {
	was, is := listed.Get("type").Str, offered.Get("type").Str
	if was == "" || is == "" {
		return
	}
	t.expectAt(report.Should, was == is || was == "integer" && is == "number", i.Exchange,
		fmt.Sprintf("the type %s for the parameter %s", was, name), "%s", view.Excerpt(offered.Raw))
	if was == "array" && is == was {
		compareShapes(t, i, name, listed.Get("items"), offered.Get("items"))
	}
	fields := offered.Get("properties").Map()
	for key, field := range listed.Get("properties").ForEach {
		t.expectAt(report.Should, fields[key.Str].Exists() || !ordinaryName.MatchString(key.Str), i.Exchange,
			fmt.Sprintf("the field %s in the parameter %s", key.Str, name), "%s", view.Excerpt(offered.Raw))
		compareShapes(t, i, key.Str+" in "+name, field, fields[key.Str])
	}
}

func checkListChanges(run *view.Run, t *tally) {
	// A client may hold a listing back for this long, to serve a burst of notifications with one.
	const debounce = time.Second
	for _, m := range run.Messages {
		if m.FromAgent || m.Method != "notifications/tools/list_changed" || attemptAfter(run, m.At) == nil {
			continue
		}
		// A listing that is answered after it already holds the change.
		if asked := run.MessagesOf(m.Exchange)[0]; asked.Method == "tools/list" {
			continue
		}
		// One listing may serve several notifications, so the judge asks only for one after the first.
		relisted := sentTo(run, m.Server(), "tools/list", m.At) != nil
		first := !slices.ContainsFunc(run.Messages, func(earlier *view.Message) bool {
			return earlier.Method == m.Method && earlier.Server() == m.Server() && earlier.At.Before(m.At)
		})
		next := attemptAfter(run, m.At)
		if relisted || first || attemptAfter(run, next.Began) != nil && run.LastAttempt().Began.Time-m.At.Time > debounce {
			t.expect(relisted, m.Exchange, "a new tools/list", "none after this notification")
		}
	}
}
