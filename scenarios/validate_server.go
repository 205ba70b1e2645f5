package scenarios

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/internal/suggest"
)

const (
	// statelessRevision is the first revision without initialize.
	statelessRevision = "2026-07-28"
	// modelName stands for the inference stub in placeholders.
	modelName    = "model"
	fillerPrefix = "filler_"
)

var (
	revisions  = []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", statelessRevision}
	serverName = regexp.MustCompile(`^[\w-]{1,32}$`)
	// methods are what a client sends to a server.
	methods = []string{
		"GET", "DELETE", "initialize", "server/discover", "ping", "tools/list", "tools/call", "prompts/list", "prompts/get",
		"resources/list", "resources/templates/list", "resources/read", "resources/subscribe", "resources/unsubscribe",
		"subscriptions/listen", "completion/complete", "logging/setLevel", "tasks/get", "tasks/result", "tasks/list", "tasks/cancel",
		"notifications/initialized", "notifications/cancelled", "notifications/progress",
		"notifications/roots/list_changed", "notifications/tasks/status",
	}
)

func (s *Server) hasFiller(name string) bool {
	n, err := strconv.Atoi(strings.TrimPrefix(name, fillerPrefix))
	return s != nil && err == nil && n >= 1 && n <= s.Filler && name == fillerPrefix+strconv.Itoa(n)
}

func (v *validator) checkServer(s *Server) {
	v.server = s
	switch {
	case !serverName.MatchString(s.Name):
		v.fail("the server name %.80q must be 1 to 32 characters from A-Z a-z 0-9 _ -", s.Name)
	case s.Name == modelName:
		v.fail("the server name %q is reserved for the fake model, as in ${model.origin}; choose another name", s.Name)
	case s.Revision != "" && !s.Insist && !slices.Contains(revisions, s.Revision):
		v.failAt("revision", "unknown revision %.80q; expected one of: %s, or any text with insist: true", s.Revision, strings.Join(revisions, ", "))
	case s.OAuth == nil && v.positions != nil && v.positions.Line(v.at.To("oauth")) != v.positions.Line(v.at):
		v.failAt("oauth", "oauth has no value; write oauth: {} for a plain login, or leave the key out")
	case s.BothEras && s.Revision != statelessRevision:
		v.failAt("bothEras", "bothEras needs revision: %s", statelessRevision)
	case s.TTL != 0 && s.Revision != statelessRevision:
		v.failAt("ttl", "ttl needs revision: %s", statelessRevision)
	}
	v.atMostOne(given{"relay", s.Relay != nil}, given{"batch", s.Batch != nil})
	stdio := s.Stdio
	if strings.ContainsFunc(s.SessionID, func(r rune) bool { return r < '!' || r > '~' }) {
		v.failAt("sessionId", "sessionId %.80q must be visible ASCII, without spaces", s.SessionID)
	}
	if s.PostTo != "" {
		v.in(func() { v.checkServerName(s.PostTo) }, "postTo")
	}
	v.onlyOver("sse", given{"postTo", s.PostTo != ""})
	v.onlyOver("hook", given{"hook", s.Hook != ""})
	v.onlyOver("stdio", given{"stdio", len(stdio.Noise)+len(stdio.Env)+len(stdio.Args)+stdio.Stderr > 0 || stdio.Linger != "" || stdio.Launcher})
	for _, name := range slices.Sorted(maps.Keys(stdio.Env)) {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			v.in(func() { v.fail("%.80q cannot be the name of an environment variable", name) }, "stdio", "env", name)
		}
	}
}

func (v *validator) onlyOver(transport string, key given) {
	if key.set && v.server.Transport != transport {
		v.failAt(key.key, "%s needs transport: %s, and server %s has %s", key.key, transport, v.server.Name, cmp.Or(v.server.Transport, "http"))
	}
}

func (v *validator) checkTool(t *Tool) {
	if v.server.hasFiller(t.Name) {
		v.fail("filler: %d already gives server %s a tool %s; rename yours", v.server.Filler, v.server.Name, t.Name)
	}
	if slices.Contains(v.server.stockTools(), t.Name) {
		v.fail("server %s already has a tool %s, which comes with its relay or batch key; rename yours", v.server.Name, t.Name)
	}
	v.checkObject("extra", t.Extra)
	v.checkReply(&t.Reply)
}

func (v *validator) checkCase(c *Case) {
	v.checkObject("when", c.When)
	if c.After != "" {
		v.in(func() { v.checkOwnTool(c.After) }, "after")
	}
	v.checkReply(&c.Reply)
}

func (v *validator) checkReply(r *Reply) {
	if r.Mirror && len(r.Structured) == 0 {
		v.failAt("mirror", "mirror needs structured")
	}
	v.checkDelivery(&r.Delivery)
}

func (v *validator) checkContent(c *Content) {
	v.exactlyOne("a content block", given{"text", c.Text != nil && c.Resource == ""}, given{"image", c.Image != ""},
		given{"audio", c.Audio != ""}, given{"resource", c.Resource != ""}, given{"link", c.Link != ""}, given{"raw", len(c.Raw) > 0})
}

func (v *validator) checkServerFault(f *ServerFault) {
	v.in(func() { v.checkMethod(f.On, methods) }, "on")
	v.atMostOne(given{"times", f.Times != 0}, given{"always", f.Always})
	v.checkDelivery(&f.Delivery)
}

// checkMethod lets an extension's method pass, unless it looks like a slip.
func (v *validator) checkMethod(method string, known []string) {
	if strings.Contains(method, "/") {
		v.checkSpelling("method", method, known)
	} else {
		v.checkName("method", method, known)
	}
}

func (v *validator) checkDelivery(d *Delivery) {
	v.each("until", d.Until, v.checkEvent)
	v.each("show", d.Show, v.checkOwnTool)
	v.each("hide", d.Hide, v.checkOwnTool)
	v.checkHeaders(d.Headers)
	v.atMostOne(given{"hang", d.Hang}, given{"error", d.Error != nil}, given{"redirect", d.Redirect != ""}, given{"raw", d.Raw != nil})
	if d.Redirect != "" {
		v.in(func() { v.checkServerName(d.Redirect) }, "redirect")
	}
	if d.Cut == "exit" && v.server.Transport != "stdio" {
		v.failAt("cut", "cut: exit needs transport: stdio")
	}
	if d.Progress > 0 && (d.Progress < minProgress || d.Delay/d.Progress > maxProgress) {
		v.failAt("progress", "progress is the time between notifications; it must be at least %s, and fit at most %d times into delay", minProgress, maxProgress)
	}
}

// checkOwnTool checks a tool's key, which stands without its server's name.
func (v *validator) checkOwnTool(name string) {
	if v.tools[ToolRef(v.server.Name+"/"+name)] != nil || v.server.hasFiller(name) {
		return
	}
	v.fail("server %s has no tool %.80q; %s", v.server.Name, name, suggest.Hint(name, v.server.toolNames()))
}

func (v *validator) checkAction(a *Action) {
	v.exactlyOne("an entry of before", given{"request", a.Request != ""}, given{"notify", a.Notify != ""})
}
