package view

import (
	"slices"

	"github.com/mcpconform/mcpconform/sim"
)

// Conversation names one history. An agent that is handed a task, or used as a tool, has one of its own.
type Conversation struct {
	User string
	// Began is the step at which that agent first asked, or 0 for the first agent.
	Began int
}

// conversationOf returns that of a request. A user's later turns go on in the one to which the task was last handed.
func conversationOf(i *Inference, handed map[string]int) Conversation {
	user := i.Turn.Played.User
	if i.Note.Nested {
		return Conversation{user, i.Note.Conversation}
	}
	handed[user] = max(handed[user], i.Note.Conversation)
	return Conversation{user, handed[user]}
}

// Chats returns a transcript for each time that a client of serve played the script, or nil if it did so only once.
// Each has its own requests to the model and its own tool calls, and the rest of the traffic.
func (r *Run) Chats() (chats []*sim.Transcript) {
	if r.Exit != nil || !r.Captured.Scripted || len(r.Transcript.Turns) > 0 {
		return nil
	}
	chatOf, count := r.chatsOfInferences()
	// A client that loses its history starts again too, and never gets to an end.
	if count < 2 || !slices.ContainsFunc(r.Inferences, func(i *Inference) bool { return i.Note.Miss == "" && endsChat(i) }) {
		return nil
	}
	for _, call := range r.ToolCalls {
		// A call of the agent's own is for the request that comes next.
		at := slices.IndexFunc(r.Inferences, func(i *Inference) bool { return i.Role == sim.RoleStep && call.At.Before(i.Began) })
		switch {
		case call.Cause != nil:
			chatOf[call.Exchange] = chatOf[call.Cause.From.Exchange]
		case at >= 0:
			chatOf[call.Exchange] = chatOf[r.Inferences[at].Exchange]
		}
	}
	for chat := range count {
		own := *r.Transcript
		own.Exchanges = only(r.Exchanges, func(x *sim.Exchange) bool {
			of, isOwned := chatOf[x]
			return !isOwned || of == chat
		})
		chats = append(chats, &own)
	}
	return chats
}

func endsChat(i *Inference) bool {
	return i.Role == sim.RoleStep && i.Answered() && len(i.Calls) == 0 && !i.Note.Nested
}

// chatsOfInferences assigns each request to a chat, by the call ids in its history. A request for step 1 begins a new
// chat, unless it is a retry: the last chat's first answer failed, or its calls never ran.
func (r *Run) chatsOfInferences() (chatOf map[*sim.Exchange]int, count int) {
	chatOf = map[*sim.Exchange]int{}
	byCall, isFree := map[string]int{}, false
	for _, i := range r.Inferences {
		if i.Role == sim.RoleSide {
			continue
		}
		chat, known := max(count-1, 0), false
		for call := range callsIn(i.Asked) {
			if of, issued := byCall[call.ID]; issued {
				chat, known = of, true
			}
		}
		if i.Step == 1 && !known {
			if !isFree {
				chat, count = count, count+1
			}
			isFree = !i.Answered() || i.Role == sim.RoleStep && len(i.Calls) > 0 && !slices.ContainsFunc(i.Calls, func(c *ModelCall) bool { return len(c.Sent) > 0 || c.Aim.Server == "" })
		}
		chatOf[i.Exchange] = chat
		for _, call := range i.Sent.Calls() {
			byCall[call.ID] = chat
		}
	}
	return chatOf, count
}
