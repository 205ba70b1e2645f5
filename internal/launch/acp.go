package launch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/jsonrpc"
	"github.com/mcpconform/mcpconform/internal/runinput"
)

const (
	acpVersion = 1
	// The error codes of JSON-RPC and of ACP.
	methodNotFound, authRequired = -32601, -32000
	// leavingTime is how long an agent has, from the end of its input, to save its state and exit.
	leavingTime = 3 * time.Second
)

// keyMethod matches the ways to authenticate that take the key from the environment. The others open a browser.
var keyMethod = regexp.MustCompile(`(?i)api.?key`)

// acp is a client of the Agent Client Protocol, version 1. Each user has a session of the protocol.
type acp struct {
	session *Session
	plan    *plan
	// hello is the answer to initialize, once it has come.
	hello   gjson.Result
	lastID  int
	replies map[string]func(jsonrpc.Message)
	chats   map[string]*chat
	// questions are the open requests for permission, by their JSON-RPC ids.
	questions map[string]permission
}

// chat is one user's side of the conversation.
type chat struct {
	user string
	// loaded says that this process knows the user's session.
	loaded bool
	// open says that a prompt waits for its result; sent, that it has gone out.
	open, sent, cancelled bool
	prompt                string
	// text is the agent's latest message, which the next chunk continues unless a call or a new id came between.
	text, messageID string
	interrupted     bool
	// arguments are those of the calls that it has announced, by id.
	arguments map[string]string
}

type permission struct {
	chat    *chat
	options []gjson.Result
}

func openACP(s *Session) (way, error) {
	p, err := s.prepare(place{})
	if err != nil {
		return nil, err
	}
	a := &acp{session: s, plan: p, replies: map[string]func(jsonrpc.Message){}, chats: map[string]*chat{}, questions: map[string]permission{}}
	if err := s.spawn(p, a.read, a.exited); err != nil {
		return nil, err
	}
	a.prompt("", runinput.Read(s.job.Input).Prompt)
	a.call("initialize", fields{
		"protocolVersion": acpVersion, "clientCapabilities": fields{}, "clientInfo": fields{"name": "mcpconform", "version": "1"},
	}, a.initialized)
	return a, nil
}

func (a *acp) call(method string, params fields, then func(jsonrpc.Message)) {
	a.lastID++
	a.replies[strconv.Itoa(a.lastID)] = then
	a.session.child.send(fields{"jsonrpc": "2.0", "id": a.lastID, "method": method, "params": params})
}

func (a *acp) reply(id, member string, value fields) {
	a.session.child.send(fields{"jsonrpc": "2.0", "id": json.RawMessage(id), member: value})
}

func (a *acp) initialized(reply jsonrpc.Message) {
	a.hello = gjson.Parse(reply.Result)
	switch version := a.hello.Get("protocolVersion"); {
	case reply.Error != "":
		a.giveUp("initialize failed: " + describeError(reply))
	case version.Int() != acpVersion:
		a.giveUp(fmt.Sprintf("it speaks version %s of ACP, and the kit speaks %d", cmp.Or(version.Raw, "0"), acpVersion))
	default:
		learnt := &a.session.spec.learnt
		learnt.Store("stdio", true)
		learnt.Store("sse", a.can("mcpCapabilities.sse"))
		learnt.Store(string(Resume), a.resumeMethod() != "")
		for _, c := range a.chats {
			a.load(c, true)
		}
	}
}

// can reports whether a capability is true or an object.
func (a *acp) can(path string) bool {
	value := a.hello.Get("agentCapabilities." + path)
	return value.Bool() || value.IsObject()
}

func (a *acp) resumeMethod() string {
	switch {
	case a.can("loadSession"):
		return "session/load"
	case a.can("sessionCapabilities.resume"):
		return "session/resume"
	}
	return ""
}

// giveUp stops an agent that the kit cannot drive over ACP. The cause lies in ACP, not in how it treats a model or a server.
func (a *acp) giveUp(why string) { a.session.child.stop(fmt.Errorf("over ACP, %s", why)) }

// load opens the user's session, or after a restart loads it, and then sends the prompt.
func (a *acp) load(c *chat, mayAuthenticate bool) {
	servers, err := a.servers()
	if err != nil {
		a.giveUp(err.Error())
		return
	}
	cwd, _ := os.Getwd() // the agent started there
	method, params := "session/new", fields{"cwd": cmp.Or(a.plan.workdir, cwd), "mcpServers": servers}
	ids := a.session.acpSessions
	if ids[c.user] != "" {
		if method, params["sessionId"] = a.resumeMethod(), ids[c.user]; method == "" {
			a.giveUp("it offers neither session/load nor session/resume")
			return
		}
	}
	a.call(method, params, func(reply jsonrpc.Message) {
		methods := a.hello.Get("authMethods.#.id").Array()
		byKey := slices.IndexFunc(methods, func(id gjson.Result) bool { return keyMethod.MatchString(id.Str) })
		switch {
		case reply.Error == "":
			c.loaded, ids[c.user] = true, cmp.Or(ids[c.user], gjson.Get(reply.Result, "sessionId").String())
			a.chooseMode(c, gjson.Get(reply.Result, "modes"))
		case mayAuthenticate && byKey >= 0 && gjson.Get(reply.Error, "code").Int() == authRequired:
			a.call("authenticate", fields{"methodId": methods[byKey].Str}, func(jsonrpc.Message) { a.load(c, false) })
		default:
			a.finish(c, failed(method+" failed: "+describeError(reply), ""))
		}
	})
}

// chooseMode sends the prompt in the mode "default", if there is one. That asks the user about a call, where another
// may ask the model, whose script has no answer.
func (a *acp) chooseMode(c *chat, modes gjson.Result) {
	if modes.Get("currentModeId").Str == "default" || !modes.Get(`availableModes.#(id=="default")`).Exists() {
		a.send(c)
		return
	}
	a.call("session/set_mode", fields{"sessionId": a.session.acpSessions[c.user], "modeId": "default"}, func(jsonrpc.Message) { a.send(c) })
}

func (a *acp) servers() ([]fields, error) {
	pairs := func(values any) []fields {
		list, byName := []fields{}, values.(map[string]string)
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			list = append(list, fields{"name": name, "value": byName[name]})
		}
		return list
	}
	servers := []fields{}
	for _, s := range a.plan.data["mcp"].([]fields) {
		switch kind := s["type"].(string); {
		case kind == "stdio":
			servers = append(servers, fields{"name": s["name"], "command": s["command"], "args": s["args"], "env": pairs(s["env"])})
		case a.can("mcpCapabilities." + kind):
			servers = append(servers, fields{"name": s["name"], "type": kind, "url": s["url"], "headers": pairs(s["headers"])})
		default:
			return nil, fmt.Errorf("its answer to initialize lacks mcpCapabilities.%s, which the server %s needs", kind, s["name"])
		}
	}
	return servers, nil
}

func (a *acp) prompt(user, text string) {
	c := &chat{user: user, open: true, prompt: text, arguments: map[string]string{}}
	c.loaded = a.chats[user] != nil && a.chats[user].loaded
	if a.chats[user] = c; c.loaded {
		a.send(c)
	} else if a.hello.Exists() {
		a.load(c, true)
	}
}

func (a *acp) send(c *chat) {
	c.sent = true
	params := fields{"sessionId": a.session.acpSessions[c.user], "prompt": []fields{{"type": "text", "text": c.prompt}}}
	a.call("session/prompt", params, func(reply jsonrpc.Message) {
		stop := gjson.Get(reply.Result, "stopReason").String()
		switch {
		case reply.Error != "":
			a.finish(c, failed(describeError(reply), c.text))
		case stop == "":
			a.finish(c, &Result{Answer: c.text})
		case stop == "max_turn_requests":
			a.finish(c, account{Stop: "max_steps", Text: c.text}.result())
		default:
			a.finish(c, account{Stop: stop, Text: c.text}.result())
		}
	})
	if c.cancelled {
		a.cancel(c.user)
	}
}

func (a *acp) finish(c *chat, result *Result) {
	c.open = false
	// A secret may have come in several chunks.
	result.Answer = a.plan.mask(result.Answer)
	if result.JSON != nil {
		result.JSON = []byte(a.plan.mask(string(result.JSON)))
	}
	a.session.emit(Event{User: c.user, Result: result})
	if a.session.ending {
		a.end()
	}
}

func (a *acp) cancel(user string) {
	c := a.chats[user]
	if c == nil || !c.open {
		return
	}
	if c.cancelled = true; c.sent {
		a.session.child.send(fields{"jsonrpc": "2.0", "method": "session/cancel", "params": fields{"sessionId": a.session.acpSessions[user]}})
	}
	for id, question := range a.questions {
		if question.chat == c {
			a.choose(id)
		}
	}
}

func (a *acp) answer(id string, allow bool) {
	// Prefer the "once" options: an "always" would answer later questions too.
	if allow {
		a.choose(id, "allow_once", "allow_always")
	} else {
		a.choose(id, "reject_once", "reject_always")
	}
}

// choose answers a question with the first of these kinds of option that it has, or else withdraws it.
func (a *acp) choose(id string, kinds ...string) {
	question, open := a.questions[id]
	if !open {
		return
	}
	delete(a.questions, id)
	for _, kind := range kinds {
		if at := slices.IndexFunc(question.options, func(o gjson.Result) bool { return o.Get("kind").Str == kind }); at >= 0 {
			a.reply(id, "result", fields{"outcome": fields{"outcome": "selected", "optionId": question.options[at].Get("optionId").String()}})
			return
		}
	}
	a.reply(id, "result", fields{"outcome": fields{"outcome": "cancelled"}})
}

func (a *acp) end() {
	for id := range a.questions {
		a.answer(id, false)
	}
	for _, c := range a.chats {
		if c.open {
			return
		}
	}
	a.session.child.stdin.close()
	a.session.child.dismiss(leavingTime)
}

func (a *acp) read(line []byte) (taken bool) {
	messages, _ := jsonrpc.Parse(string(line))
	for _, m := range messages {
		switch {
		case m.IsResponse() && a.replies[m.ID] != nil:
			// A prompt's handler is kept, so that a second answer shows as a second result.
			then := a.replies[m.ID]
			if !gjson.Get(m.Result, "stopReason").Exists() {
				delete(a.replies, m.ID)
			}
			then(m)
		case m.Method == "session/update":
			if c := a.chatOf(m); c != nil {
				c.update(m.Param("update"))
			}
		case m.Method == "session/request_permission" && m.IsRequest():
			a.asked(m)
		case m.IsRequest():
			a.reply(m.ID, "error", fields{"code": methodNotFound, "message": "the client does not offer " + m.Method})
		case m.Method == "":
			return false
		}
	}
	return true
}

// chatOf returns the chat whose turn a message belongs to. The history that session/load replays belongs to none.
func (a *acp) chatOf(m jsonrpc.Message) *chat {
	for _, c := range a.chats {
		if c.open && c.sent && a.session.acpSessions[c.user] == m.Param("sessionId").String() {
			return c
		}
	}
	return nil
}

func (c *chat) update(u gjson.Result) {
	switch u.Get("sessionUpdate").Str {
	case "agent_message_chunk":
		text, id := u.Get("content.text").Str, u.Get("messageId").String()
		if text == "" {
			return
		}
		if c.interrupted || id != c.messageID {
			c.text = ""
		}
		c.text, c.messageID, c.interrupted = c.text+text, id, false
	case "tool_call":
		c.interrupted = true
		fallthrough
	case "tool_call_update":
		if args := u.Get("rawInput"); len(args.Map()) > 0 {
			c.arguments[u.Get("toolCallId").String()] = args.Raw
		}
	}
}

func (a *acp) asked(m jsonrpc.Message) {
	s, c := a.session, a.chatOf(m)
	a.questions[m.ID] = permission{c, m.Param("options").Array()}
	s.spec.learnt.Store(string(Approval), true)
	switch {
	case c != nil && c.cancelled:
		a.choose(m.ID)
	case !s.job.needs(Approval):
		a.answer(m.ID, true)
	case c == nil || s.ending:
		a.answer(m.ID, false)
	default:
		call := m.Param("toolCall")
		question := &Question{ID: m.ID, Tool: call.Get("title").String(), CallID: call.Get("toolCallId").String()}
		if args := cmp.Or(c.arguments[question.CallID], call.Get("rawInput").Raw); args != "" {
			question.Args = json.RawMessage(args)
		}
		s.emit(Event{User: c.user, Question: question})
	}
}

func (a *acp) exited(c *child) {
	if !a.hello.Exists() && c.exit.Killed != "" {
		c.exit.Killed += "; it did not answer ACP's initialize"
	}
	// A line that is not JSON-RPC is log output.
	c.exit.Stderr = tail(string(c.output) + c.exit.Stderr)
	a.session.exited(c.exit)
}

func describeError(reply jsonrpc.Message) string {
	text := cmp.Or(gjson.Get(reply.Error, "message").String(), reply.Error)
	if data := gjson.Get(reply.Error, "data"); data.Type != gjson.Null {
		text += ": " + data.String()
	}
	return text
}
