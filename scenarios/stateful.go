package scenarios

import "time"

// Relay makes a server pass messages between agents, which live on simulated daemons.
type Relay struct {
	// Self is the agent under test, as daemon/agent. Absent means local/main.
	Self string `yaml:"self"`
	// Time is the time in every envelope, as in 2026-01-02T15:04:05Z, so that a golden can hold it. Absent means the clock's.
	Time string `yaml:"time"`
	// Daemons is written as a map by name.
	Daemons []Daemon `yaml:"daemons"`
}

// Daemon is a simulated host of agents. Its pairing offer is pair:NAME.
type Daemon struct {
	// Name is its key in the scenario.
	Name string `yaml:"-" mapkey:"true"`
	// Unpaired keeps it out of the registry until add_daemon is given its offer.
	Unpaired bool `yaml:"unpaired"`
	// Agents is written as a map by name.
	Agents []Peer `yaml:"agents"`
}

// Peer is an agent on a daemon.
type Peer struct {
	// Name is its key in the scenario.
	Name string `yaml:"-" mapkey:"true"`
	// Title is shown in listings.
	Title string `yaml:"title"`
	// Turns say what it does with each message, in order. The last is played again for later messages, unless it has a model.
	// One alone may be written as `turn`.
	Turns []PeerTurn `yaml:"turns" singular:"turn"`
}

// PeerTurn is what a peer does with one message, in the order of the keys below. A plain string stands for its reply.
type PeerTurn struct {
	// Busy is how long it works.
	Busy time.Duration `yaml:"busy"`
	// Asks lists what it needs permission for. It goes on when each has been allowed or denied.
	Asks []string `yaml:"asks"`
	// Denied is its reply if any was denied. Absent means a stock text.
	Denied string `yaml:"denied"`
	// Reply is its answer; ${message} stands for the text that it was sent.
	Reply string `yaml:"reply" shorthand:"true"`
	// Model replaces reply by a second run of the agent under test, with the message as its prompt and this as its script.
	Model []Turn `yaml:"model"`
}

// Batch makes a server a store of texts by key, with run_batch and undo.
type Batch struct {
	// Entries is what the store holds at the start.
	Entries map[string]string `yaml:"entries"`
	// Work is how long each call on an entry takes. The store does nothing else meanwhile.
	Work time.Duration `yaml:"work"`
	// Pause follows each call of a batch, and lets pings, progress, reads, the lease's timer and cancellation through.
	// Absent means that a batch runs without a break.
	Pause time.Duration `yaml:"pause"`
	// Lease is how long the store's right to write lasts unless its timer renews it. Absent means that it needs none.
	Lease time.Duration `yaml:"lease"`
}

// Filter is a scripted link of a server's filter chain. Exactly one of block, replace and fail is set.
type Filter struct {
	// On is what it looks at: call (a tool's arguments), send (a message of the relay) or result (a tool's answer).
	On string `yaml:"on" required:"true" oneof:"call send result"`
	// Tool limits it to this tool of the server.
	Tool string `yaml:"tool"`
	// Match limits it to what holds this text in a string value.
	Match string `yaml:"match"`
	// Block ends the chain, and is the reason that the model is given.
	Block string `yaml:"block"`
	// Replace is put in place of each match.
	Replace *string `yaml:"replace"`
	// Fail makes it crash or hang, so that it is passed over.
	Fail string `yaml:"fail" oneof:"crash hang"`
}
