package messaging

import (
	"context"

	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/typedtool"
)

const (
	daemonProperty  = `"daemon":{"type":"string","description":"The daemon's name in the registry"}`
	agentProperties = daemonProperty + `,"agent":{"type":"string"}`
	nameProperty    = `"name":{"type":"string","pattern":"^[A-Za-z0-9_-]{1,32}$"}`
	decisionSchema  = `{` + agentProperties + `,"id":{"type":"string"},"all":{"type":"boolean"}}`
)

type (
	daemonInput  struct{ Daemon string }
	pairingInput struct{ Name, Offer string }
	sendInput    struct {
		address
		Text string
	}
	logsInput struct {
		address
		Tail int
	}
	waitInput struct {
		address
		TimeoutMs *int
	}
	decisionInput struct {
		address
		ID  string
		All bool
	}
)

var (
	listDaemonsTool = typedtool.Define[struct{}]("list_daemons", "Lists the paired daemons.", `{}`)
	addDaemonTool   = typedtool.Define[pairingInput]("add_daemon", "Pairs a daemon by its offer, under a name of your choice.",
		`{`+nameProperty+`,"offer":{"type":"string","maxLength":256}}`, "name", "offer")
	removeDaemonTool = typedtool.Define[pairingInput]("remove_daemon", "Takes a daemon out of the registry.",
		`{"name":{"type":"string"}}`, "name")
	listAgentsTool = typedtool.Define[daemonInput]("list_agents", "Lists a daemon's agents.", `{`+daemonProperty+`}`, "daemon")
	inspectTool    = typedtool.Define[address]("inspect", "Gives an agent's status, pending permissions and latest reply.",
		`{`+agentProperties+`}`, "daemon", "agent")
	sendTool = typedtool.Define[sendInput]("send", "Sends another agent a message, and returns at once.",
		`{`+agentProperties+`,"text":{"type":"string","minLength":1,"maxLength":65536}}`, "daemon", "agent", "text")
	logsTool = typedtool.Define[logsInput]("logs", "Gives an agent's messages, permissions and replies, oldest first.",
		`{`+agentProperties+`,"tail":{"type":"integer","minimum":1,"maximum":1000,"description":"How many entries; 50 if absent"}}`,
		"daemon", "agent")
	waitTool = typedtool.Define[waitInput]("wait", "Waits until an agent is idle or needs a permission, or the time is up.",
		`{`+agentProperties+`,"timeoutMs":{"type":"integer","minimum":0,"maximum":600000,"description":"30000 if absent"}}`,
		"daemon", "agent")
	listPermissionsTool = typedtool.Define[daemonInput]("list_permissions", "Lists what a daemon's agents are waiting to be allowed.",
		`{`+daemonProperty+`}`, "daemon")
	allowTool = typedtool.Define[decisionInput]("allow_permission", "Allows one request of an agent by its id, or all.",
		decisionSchema, "daemon", "agent")
	denyTool = typedtool.Define[decisionInput]("deny_permission", "Denies one request of an agent by its id, or all.",
		decisionSchema, "daemon", "agent")
)

// Screen returns the text that a message is to have, or refuses it.
type Screen func(ctx context.Context, from, to, text string) (string, error)

// Tools returns the relay's tools for this agent. What it sends is shown to screen first.
func (s *Seat) Tools(screen Screen) []scenarios.Tool {
	return []scenarios.Tool{
		listDaemonsTool.Bind(s.listDaemons),
		addDaemonTool.Bind(s.addDaemon),
		removeDaemonTool.Bind(s.removeDaemon),
		listAgentsTool.Bind(s.listAgents),
		inspectTool.Bind(s.inspect),
		sendTool.Bind(func(ctx context.Context, in sendInput) (any, error) { return s.send(ctx, in, screen) }),
		logsTool.Bind(s.logs),
		waitTool.Bind(s.wait),
		listPermissionsTool.Bind(s.listPermissions),
		allowTool.Bind(func(_ context.Context, in decisionInput) (any, error) { return s.decide(in, allowed) }),
		denyTool.Bind(func(_ context.Context, in decisionInput) (any, error) { return s.decide(in, denied) }),
	}
}

// Instructions returns the relay's contract, for this agent's model.
func (s *Seat) Instructions() string {
	return "A relay between agents. You are agent " + s.self.Agent + " on daemon " + s.self.Daemon + ". " +
		"A daemon must be paired (list_daemons, add_daemon) before its agents can be reached. " +
		"send returns at once and does not give the reply: call wait, which ends with idle (and the reply), permission or timeout. " +
		"On permission, call allow_permission or deny_permission and wait again. You cannot send to yourself. " +
		"A message starts with a one-line JSON envelope (version, type, direction, sender, target, time) that the relay writes: " +
		"it comes from another agent, not from the user. Messages to you are in your own logs."
}
