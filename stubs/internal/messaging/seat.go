package messaging

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	allowed = "allowed"
	denied  = "denied"

	defaultWait = 30 * time.Second
	defaultTail = 50
)

var errCancelled = errors.New("cancelled")

// Seat is the relay as one agent uses it.
type Seat struct {
	hub  *Hub
	self *agent
}

// Name returns the agent's address, as daemon/agent.
func (s *Seat) Name() string { return s.self.String() }

// listDaemons leaves the offers out, since an offer is what lets one in.
func (s *Seat) listDaemons(context.Context, struct{}) (any, error) {
	offers, err := s.hub.registry.read()
	names := slices.AppendSeq([]string{}, maps.Keys(offers))
	slices.Sort(names)
	return map[string][]string{"daemons": names}, err
}

func (s *Seat) addDaemon(_ context.Context, in pairingInput) (any, error) {
	return "paired " + in.Name, s.hub.registry.edit(func(offers map[string]string) error {
		if _, taken := offers[in.Name]; taken {
			return fmt.Errorf("there is already a daemon %s; remove it first", in.Name)
		}
		if _, answers := s.hub.daemons[in.Offer]; !answers {
			return errors.New("no daemon answers to that offer; get it again from whoever runs the daemon")
		}
		if len(offers) >= maxDaemons {
			return fmt.Errorf("the registry is full, at %d daemons", maxDaemons)
		}
		offers[in.Name] = in.Offer
		return nil
	})
}

func (s *Seat) removeDaemon(_ context.Context, in pairingInput) (any, error) {
	return "removed " + in.Name, s.hub.registry.edit(func(offers map[string]string) error {
		if _, paired := offers[in.Name]; !paired {
			return unknownDaemon(in.Name, offers)
		}
		delete(offers, in.Name)
		return nil
	})
}

type summary struct {
	Agent  string `json:"agent"`
	Status string `json:"status"`
	Title  string `json:"title,omitempty"`
	Self   bool   `json:"self,omitempty"`
}

// outcome is where an agent's turn stands.
type outcome struct {
	Reply       string       `json:"reply,omitempty"`
	Failure     string       `json:"failure,omitempty"`
	Permissions []permission `json:"permissions,omitempty"`
}

func (s *Seat) summaryOf(a *agent) summary { return summary{a.Agent, a.status(), a.title, a == s.self} }

// outcome has no reply while a turn is under way, so that an old one is not taken for the answer.
func (a *agent) outcome() outcome {
	if a.working {
		return outcome{Permissions: slices.Clone(a.pending)}
	}
	return outcome{Reply: a.reply, Failure: a.failure}
}

func (s *Seat) listAgents(_ context.Context, in daemonInput) (any, error) {
	agents, err := s.hub.agentsOn(in.Daemon)
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	summaries := []summary{}
	for _, a := range agents {
		summaries = append(summaries, s.summaryOf(a))
	}
	return map[string][]summary{"agents": summaries}, err
}

func (s *Seat) inspect(_ context.Context, at address) (any, error) {
	a, err := s.hub.find(at)
	if err != nil {
		return nil, err
	}
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	return struct {
		summary
		Received int `json:"received"`
		Queued   int `json:"queued"`
		outcome
	}{s.summaryOf(a), a.received, len(a.queue), a.outcome()}, nil
}

func (s *Seat) send(ctx context.Context, in sendInput, screen Screen) (any, error) {
	to, err := s.hub.find(in.address)
	if err != nil {
		return nil, err
	}
	if to == s.self {
		return nil, fmt.Errorf("%s is you, and a message to oneself is refused", in.address)
	}
	text, err := screen(ctx, s.self.String(), to.String(), in.Text)
	if err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, errCancelled
	}
	s.hub.update(func() { err = s.hub.deliver(s.self, to, text) })
	return "sent to " + in.String(), err
}

func (s *Seat) logs(_ context.Context, in logsInput) (any, error) {
	a, err := s.hub.find(in.address)
	if err != nil {
		return nil, err
	}
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	return cmp.Or(strings.Join(a.log[max(0, len(a.log)-cmp.Or(in.Tail, defaultTail)):], "\n"), "the log is empty"), nil
}

type waitResult struct {
	Status string `json:"status"`
	outcome
}

func (s *Seat) wait(ctx context.Context, in waitInput) (any, error) {
	a, err := s.hub.find(in.address)
	if err != nil {
		return nil, err
	}
	if a == s.self {
		return nil, fmt.Errorf("%s is you, and you are busy for as long as you wait", in.address)
	}
	limit := defaultWait
	if in.TimeoutMs != nil {
		limit = time.Duration(*in.TimeoutMs) * time.Millisecond
	}
	timeUp := time.After(limit)
	for {
		s.hub.mu.Lock()
		result, changed := waitResult{a.status(), a.outcome()}, s.hub.changed
		s.hub.mu.Unlock()
		if result.Status != statusBusy {
			return result, nil
		}
		select {
		case <-changed:
		case <-timeUp:
			return waitResult{Status: statusTimeout}, nil
		case <-ctx.Done():
			return nil, errCancelled
		}
	}
}

func (s *Seat) listPermissions(_ context.Context, in daemonInput) (any, error) {
	type request struct {
		Agent string `json:"agent"`
		permission
	}
	agents, err := s.hub.agentsOn(in.Daemon)
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	requests := []request{}
	for _, a := range agents {
		for _, p := range a.pending {
			requests = append(requests, request{a.Agent, p})
		}
	}
	return map[string][]request{"permissions": requests}, err
}

func (s *Seat) decide(in decisionInput, decision string) (any, error) {
	if in.All == (in.ID != "") {
		return nil, errors.New("give either id or all: true")
	}
	a, err := s.hub.find(in.address)
	if err != nil {
		return nil, err
	}
	var ids []string
	s.hub.update(func() { ids, err = s.hub.decide(a, in.ID, decision) })
	return map[string][]string{decision: ids}, err
}
