// Package messaging is the stateful server relay: agents on simulated daemons that send each other messages.
//
//	hub, err := messaging.New(spec, messaging.Options{})
//	defer hub.Close()
//	server.Tools = hub.Self().Tools(screen)
//
// A [Hub] holds the agents and the registry of daemons. A [Seat] is one agent's use of it. Nothing is ever dialled.
//
// # Messages
//
// A busy peer queues a message. One to oneself is refused, and so is one to a daemon that is not in the registry. An agent
// reads its own messages with logs, which gives the latest 50 entries unless tail says otherwise. Requests for permission
// have the ids p1, p2 and so on, and the peer goes on when none is left. A cancellation or a closed HTTP request ends a
// wait, and drops a message that is still in the filters. The relay puts one line, the envelope, before each message:
//
//	{"version":1,"type":"relay.message","direction":"incoming","sender":{"daemon":"local","agent":"main"},"target":{"daemon":"lab","agent":"builder"},"time":"2026-01-02T15:04:05Z"}
//
// The command "stub relay" has two peers. local/echo repeats what it is sent. lab/builder, whose daemon must be added
// first, works for a second and then asks for a permission.
//
// # A peer that is the agent under test
//
// The second run's prompt is the envelope and the text, and the scenario's input does not apply to it. It shares the relay,
// so it can send back; the other servers start afresh. Its answer is the peer's reply, and if it does not end with end_turn,
// wait gives a failure. A run that is still going when the first one ends is stopped and not judged. Its transcript is
// PROVIDER-peer-N.json. The command serve refuses such a scenario, and under stub the turn ends in a failure.
//
// # The registry file
//
// The registry is in memory, unless "stub --registry FILE" names a file:
//
//	{"version": 1, "daemons": {"lab": "pair:lab", "local": "pair:local"}}
//
// It is read at every use and written atomically at each change. Until it exists, the registry holds the scenario's paired
// daemons. A file that is empty, corrupt or of a newer version is never overwritten: the command exits with 2, or if it is
// already running every tool fails. There is no lock between processes, so one of two simultaneous changes can be lost.
//
// # Limits
//
// A message has at most 65,536 characters, a peer's queue 100 messages, and its log the latest 1,000 entries. A wait lasts
// at most 10 minutes. The registry holds 100 daemons and 1 MiB.
package messaging
