// Package view decodes a transcript once, for all that judge or analyse it: the inference requests,
// the JSON-RPC messages and their sessions, and the way of each tool call from the model to a server and back.
//
//	run := view.Of(transcript)
//	for _, call := range run.ModelCalls { fmt.Println(call.Name, len(call.Sent), call.Result != nil) }
package view

import (
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/runinput"
	"github.com/mcpconform/mcpconform/sim"
)

// Run is a decoded transcript. Every list is in the order of the run.
type Run struct {
	*sim.Transcript
	// Given is the run input.
	Given runinput.Input
	// Turns has at least one.
	Turns []*Turn
	// Inferences are all requests to an inference endpoint.
	Inferences []*Inference
	// Steps are the loop's steps that the agent asked for.
	Steps      []*Step
	ModelCalls []*ModelCall
	// Messages are the JSON-RPC messages of both directions.
	Messages []*Message
	Sessions []*Session
	// Listed are the tools of every tools/list answer.
	Listed    []*ListedTool
	ToolCalls []*ToolCall
	// Logins has one for each server that has authorization traffic.
	Logins []*Login

	challengeOf   map[int]*Challenge
	authRequestOf map[int]*AuthRequest
	inferenceOf   map[int]*Inference
	messagesOf    map[int][]*Message
	byMarker      map[string]*ListedTool
	byName        map[[2]string]*ListedTool
	callIndexes   map[*Inference]*callIndex
	compactions   func() []*Inference
	hidden        *sync.Map
}

// Of decodes a transcript. What cannot be decoded is kept, and marked so.
// A source that is a Run is returned as it is.
func Of(source sim.Source) *Run {
	if decoded, ok := source.(*Run); ok {
		return decoded
	}
	r := &Run{Transcript: source.Recorded(), inferenceOf: map[int]*Inference{}, messagesOf: map[int][]*Message{}, byMarker: map[string]*ListedTool{}}
	r.Given, r.hidden, r.byName = runinput.Read(r.Input), &sync.Map{}, map[[2]string]*ListedTool{}
	r.compactions, r.callIndexes = sync.OnceValue(r.findCompactions), map[*Inference]*callIndex{}
	r.listTurns()
	r.readLogins()
	r.readMessages()
	r.readOffers()
	r.readListings()
	r.readToolCalls()
	r.readInferences()
	r.readModelCalls()
	r.matchCalls()
	r.divide()
	return r
}

// InferenceOf returns the inference that an exchange carries, or nil.
func (r *Run) InferenceOf(x *sim.Exchange) *Inference { return r.inferenceOf[x.N] }

// MessagesOf returns the JSON-RPC messages that an exchange carries, the agent's first.
func (r *Run) MessagesOf(x *sim.Exchange) []*Message { return r.messagesOf[x.N] }

// Describe says in a few words what an exchange is, such as "POST tools/call add to server calc".
func (r *Run) Describe(x *sim.Exchange) string {
	text := r.Label(x) + " to server " + x.Peer
	switch x.Side {
	case sim.Model:
		text = r.Label(x) + " to the model"
	case sim.Auth:
		text = r.Label(x) + " for server " + x.Peer
	case sim.MCP:
	}
	if x.Place != "" {
		text += ", at " + x.Place
	}
	return text
}

// Label is [Run.Describe] without the peer.
func (r *Run) Label(x *sim.Exchange) string {
	words := []string{x.Request.Method}
	if x.Side == sim.Model {
		words = append(words, urlOf(x).Path)
		if inference := r.InferenceOf(x); inference != nil {
			words = append(words, "("+inference.label()+")")
		}
	}
	if a := r.AuthRequestOf(x); a != nil {
		words = append(words, urlOf(x).Path, "("+a.label()+")")
	}
	if x.Request.Method == sim.MethodSignal {
		words = append(words, string(x.Request.Body.Bytes()))
	}
	if messages := r.MessagesOf(x); len(messages) > 0 && messages[0].FromAgent {
		words = append(words, messages[0].Label())
	}
	return strings.Join(words, " ")
}
