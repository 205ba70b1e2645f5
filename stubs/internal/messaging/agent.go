package messaging

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/events"
	"github.com/mcpconform/mcpconform/stubs/internal/typedtool"
)

const (
	statusIdle       = "idle"
	statusBusy       = "busy"
	statusPermission = "permission"
	statusTimeout    = "timeout"

	maxQueued     = 100
	maxLogEntries = 1000
)

// address names an agent.
type address struct {
	Daemon string `json:"daemon"`
	Agent  string `json:"agent"`
}

func (a address) String() string { return a.Daemon + "/" + a.Agent }

// envelope is the line that the relay puts before a message's text.
type envelope struct {
	Version   int     `json:"version"`
	Type      string  `json:"type"`
	Direction string  `json:"direction"`
	Sender    address `json:"sender"`
	Target    address `json:"target"`
	Time      string  `json:"time"`
}

type message struct {
	envelope envelope
	text     string
}

func (m message) String() string { return string(typedtool.JSON(m.envelope)) + "\n" + m.text }

type permission struct {
	ID      string `json:"id"`
	Request string `json:"request"`
}

// agent is a peer, or the agent under test. Its turn goes as far as it can before the hub's lock is given up,
// so what a caller sees next does not depend on the scheduler.
type agent struct {
	address
	title string
	turns []scenarios.PeerTurn

	log   []string
	queue []message
	// received counts the messages that were delivered, and begun those whose turn has started.
	received, begun int
	// working says that turn is under way, on the message current.
	working bool
	turn    scenarios.PeerTurn
	current message
	pending []permission
	asked   int
	denied  bool
	// reply and failure are how the latest turn ended.
	reply, failure string
}

func (a *agent) status() string {
	switch {
	case len(a.pending) > 0:
		return statusPermission
	case a.working:
		return statusBusy
	}
	return statusIdle
}

func (a *agent) note(kind, text string) {
	a.log = append(a.log, "["+kind+"] "+text)
	a.log = a.log[max(0, len(a.log)-maxLogEntries):]
}

func (h *Hub) deliver(from, to *agent, text string) error {
	if len(to.queue) >= maxQueued {
		return fmt.Errorf("%s has %d messages waiting; wait for it first", to, maxQueued)
	}
	m := message{envelope{1, "relay.message", "incoming", from.address, to.address, h.now()}, text}
	to.received++
	to.note("message", m.String())
	// The agent under test has no turns to play: it reads its log.
	if to != h.self {
		to.queue = append(to.queue, m)
		h.beginTurn(to)
	}
	return nil
}

func (h *Hub) beginTurn(a *agent) {
	if a.working || len(a.queue) == 0 {
		return
	}
	a.current, a.queue = a.queue[0], a.queue[1:]
	a.turn, a.working, a.denied = a.nextTurn(), true, false
	a.begun++
	if a.turn.Busy == 0 {
		h.askPermissions(a)
		return
	}
	busy := a.turn.Busy
	go func() {
		if events.Sleep(h.life, busy) {
			h.update(func() { h.askPermissions(a) })
		}
	}()
}

// nextTurn never repeats a run, or two peers that answer each other would start processes without end.
func (a *agent) nextTurn() scenarios.PeerTurn {
	switch last := len(a.turns) - 1; {
	case a.begun <= last:
		return a.turns[a.begun]
	case last >= 0 && len(a.turns[last].Model) == 0:
		return a.turns[last]
	}
	return scenarios.PeerTurn{}
}

func (h *Hub) askPermissions(a *agent) {
	for _, request := range a.turn.Asks {
		a.asked++
		p := permission{"p" + strconv.Itoa(a.asked), request}
		a.pending = append(a.pending, p)
		a.note("asks", p.ID+": "+request)
	}
	if len(a.pending) == 0 {
		h.answer(a)
	}
}

// decide settles the permission with that id, or all if it is empty, and returns their ids.
func (h *Hub) decide(a *agent, id, decision string) (ids []string, err error) {
	a.pending = slices.DeleteFunc(a.pending, func(p permission) bool {
		chosen := id == "" || p.ID == id
		if chosen {
			ids = append(ids, p.ID)
			a.note(decision, p.ID+": "+p.Request)
		}
		return chosen
	})
	switch {
	case len(ids) == 0 && id == "":
		return []string{}, nil
	case len(ids) == 0:
		return nil, fmt.Errorf("%s has no pending permission %.80q; list_permissions gives their ids", a, id)
	}
	if a.denied = a.denied || decision == denied; len(a.pending) == 0 {
		h.answer(a)
	}
	return ids, nil
}

func (h *Hub) answer(a *agent) {
	switch {
	case a.denied:
		h.endTurn(a, cmp.Or(a.turn.Denied, "I stopped, because a permission was denied."), nil)
	case len(a.turn.Model) == 0:
		h.endTurn(a, strings.ReplaceAll(a.turn.Reply, "${message}", a.current.text), nil)
	case h.options.Run == nil:
		h.endTurn(a, "", errors.New("this peer is a run of the agent under test, and the relay was started without one"))
	case h.life.Err() == nil:
		prompt, script := a.current.String(), a.turn.Model
		h.runs.Go(func() {
			reply, err := h.options.Run(h.life, &Seat{hub: h, self: a}, prompt, script)
			h.update(func() { h.endTurn(a, reply, err) })
		})
	}
}

func (h *Hub) endTurn(a *agent, reply string, err error) {
	a.working, a.reply, a.failure = false, reply, ""
	if err != nil {
		a.reply, a.failure = "", err.Error()
		a.note("failed", a.failure)
	} else if reply != "" {
		a.note("reply", reply)
	}
	h.beginTurn(a)
}
