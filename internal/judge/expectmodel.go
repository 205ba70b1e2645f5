package judge

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/scenarios"
)

// This file holds the expectations about what the model is given.

// request returns the request of a step, 0 being the last. It records a miss if the agent never sent it.
func (k *checker) request(key string, number int) *view.Inference {
	if step := k.run.Step(number); step != nil {
		return step.Last()
	}
	k.unmet(key, tooLittle, nil, fmt.Sprintf("a request for step %d", max(number, 1)), "none; "+k.lastStep())
	return nil
}

// atSteps checks the request of a step, or of all steps up to the first that misses.
func (k *checker) atSteps(key string, number int, check func(*view.Inference)) {
	if number != scenarios.AllSteps || len(k.run.Steps) == 0 {
		if request := k.request(key, number); request != nil {
			check(request)
		}
		return
	}
	before := k.misses
	for _, step := range k.run.Steps {
		if check(step.Last()); k.misses > before {
			return
		}
	}
}

func (k *checker) checkOffers() {
	for _, want := range k.Offered {
		k.atSteps("offered", want.Step, func(request *view.Inference) { k.checkOffer(want, request) })
	}
}

func (k *checker) checkOffer(want scenarios.Offer, request *view.Inference) {
	ref := k.wireRef(want.Tool)
	switch available := slices.Contains(k.run.Available(request), ref); {
	case want.Not && available && k.run.Offered(request)[ref].Name == "" && !view.Conveys(request.Text(), ref):
		// The kit only guesses which tools are behind a search tool, so this fails only if the request names the tool.
	case want.Not && available:
		// This counts as too little: the agent failed to withdraw the tool.
		k.unmet("offered", tooLittle, request.Exchange, ref+" not to be offered to the model", "it is offered")
	case !want.Not && !available:
		k.unmet("offered", tooLittle, request.Exchange, ref+" to be offered to the model", "it is not; on offer: "+listOf(k.run.Available(request)))
	}
	tool, defined := k.run.Offered(request)[ref]
	if want.InFull != nil && *want.InFull != defined {
		words := map[bool]string{true: "defined in the request", false: "not defined in the request"}
		k.unmet("offered", tooLittle, request.Exchange, ref+" to be "+words[!defined], "it is "+words[defined])
	}
	for _, text := range want.Keeps {
		if definition := tool.Description + " " + tool.Schema; defined && !view.Quotes(definition, text) {
			k.unmet("offered", tooLittle, request.Exchange, k.excerpt(text)+" in the definition of "+ref, k.excerpt(tool.Schema))
		}
	}
}

func (k *checker) checkAsks() {
	for _, want := range k.Asks {
		k.atSteps("asks", cmp.Or(want.Step, scenarios.AllSteps), func(request *view.Inference) { k.checkAsk(want, request) })
	}
}

func (k *checker) checkAsk(want scenarios.Ask, request *view.Inference) {
	asked := request.Asked
	expect := func(met bool, expected, seen string) {
		if !met {
			k.unmet("asks", tooLittle, request.Exchange, fmt.Sprintf("%s in step %d", expected, request.Step), cmp.Or(seen, "the request does not set it"))
		}
	}
	expectNumber := func(name string, want *float64, sent string) {
		if want != nil {
			// A client that holds 0.2 in 32 bits may send 0.20000000298.
			number, err := strconv.ParseFloat(sent, 64)
			expect(err == nil && math.Abs(number-*want) < 1e-6, fmt.Sprint(name, " ", *want), strings.TrimSuffix(name+" "+sent, name+" "))
		}
	}
	expect(want.Model == "" || want.Model == asked.Model, "model "+want.Model, "model "+k.excerpt(asked.Model))
	expectNumber("temperature", want.Temperature, asked.Temperature)
	expectNumber("topP", want.TopP, asked.TopP)
	if limit := asked.MaxTokens; want.MaxTokens != nil {
		expect(limit > 0 && want.MaxTokens.Holds(limit), "maxTokens "+describeCount(*want.MaxTokens), map[bool]string{true: fmt.Sprint("maxTokens ", limit)}[limit > 0])
	}
	choice := cmp.Or(asked.ToolChoice, "auto")
	expect(want.ToolChoice == "" || want.ToolChoice == choice, "toolChoice "+want.ToolChoice, strings.TrimSpace("toolChoice "+choice+" "+asked.ForcedTool))
	expect(want.Stream == nil || *want.Stream == asked.Stream, fmt.Sprint("stream: ", !asked.Stream), fmt.Sprint("stream: ", asked.Stream))
	for _, gap := range slices.Concat(k.jsonGaps(want.Body, request.Request.Body.Bytes()), k.headerGaps(want.Headers, k.headerOf(request.Exchange))) {
		expect(false, gap.expected, gap.seen)
	}
}

func (k *checker) checkTellings() {
	for _, want := range k.Told {
		number, position := cmp.Or(want.Step, 1), cmp.Or(want.Call, 1)
		answer := k.request("told", number)
		if answer == nil {
			continue
		}
		if position > len(answer.Calls) || answer.Calls[position-1].Result == nil {
			k.unmet("told", tooLittle, answer.Exchange, fmt.Sprintf("a result for call %d of step %d", position, number), "none")
			continue
		}
		k.checkTelling(want, answer.Calls[position-1])
	}
}

func (k *checker) checkTelling(want scenarios.Telling, call *view.ModelCall) {
	told, x, of := call.Told(), call.Next.Exchange, " in the result of "+call.Ref()
	// Words such as "not" occur in successes too, so only the flag can make a result a false error.
	if want.Error != nil && (*want.Error && !call.ToldOfFailure() || !*want.Error && call.Result.IsError) {
		k.unmet("told", tooLittle, x, map[bool]string{true: "an error", false: "no error"}[*want.Error]+of, k.excerpt(told))
	}
	rest := told
	for _, text := range want.Text {
		_, after, inOrder := strings.Cut(rest, text)
		if inOrder {
			rest = after
		} else if !view.Quotes(rest, text) {
			k.unmet("told", tooLittle, x, k.excerpt(text)+of, k.excerpt(told))
		}
	}
	for _, text := range want.NoText {
		if strings.Contains(call.Result.AllText(), text) {
			k.unmet("told", tooMuch, x, "no "+k.excerpt(text)+of, k.excerpt(told))
		}
	}
	if want.Image != nil && *want.Image != call.ShowsImage() {
		k.unmet("told", *want.Image, x, map[bool]string{true: "an image", false: "no image"}[*want.Image]+of, k.excerpt(told))
	}
	k.expectCount("told", want.Bytes, len(call.Result.AllText()), x, "bytes"+of, nil)
}
