package scenarios

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/runinput"
	"github.com/mcpconform/mcpconform/internal/suggest"
	"github.com/mcpconform/mcpconform/internal/yamlfile"
)

// Validate holds a scenario that was built or changed in Go to all that [Parse] asks of a file.
// An error names the place as a path, such as model[0].calls[1].tool.
func (s *Scenario) Validate() error {
	err := s.validate(nil)
	if err != nil && s.ID != "" {
		return fmt.Errorf("scenario %s: %w", s.ID, err)
	}
	return err
}

// validator checks what struct tags cannot: references, keys that exclude each other, and totals.
// It keeps the first fault that it finds.
type validator struct {
	scenario  *Scenario
	positions *yamlfile.Positions
	servers   map[string]*Server
	tools     map[ToolRef]*Tool
	steps     int

	// at is the value being checked, and server the one that it is a part of.
	at     yamlfile.Path
	server *Server
	err    error
}

func (s *Scenario) validate(positions *yamlfile.Positions) error {
	if err := positions.Check(s); err != nil {
		return err
	}
	v := &validator{scenario: s, positions: positions, servers: map[string]*Server{}, tools: map[ToolRef]*Tool{}}
	for i := range s.Servers {
		server := &s.Servers[i]
		v.servers[server.Name] = server
		for _, name := range server.stockTools() {
			v.tools[ToolRef(server.Name+"/"+name)] = &Tool{Name: name}
		}
		for j, tool := range server.Tools {
			v.tools[ToolRef(server.Name+"/"+tool.Name)] = &server.Tools[j]
		}
	}
	for _, turn := range s.Script() {
		v.steps += turn.plays()
	}
	return yamlfile.Walk(s, func(at yamlfile.Path, field yamlfile.Field, value reflect.Value) error {
		v.at = at
		if value.CanAddr() {
			value = value.Addr()
		}
		v.check(field, value.Interface())
		return v.err
	})
}

func (v *validator) check(field yamlfile.Field, value any) {
	switch value := value.(type) {
	case *Scenario:
		v.checkScenario(value)
	case *Server:
		v.checkServer(value)
	case *Real:
		v.checkReal(value)
	case *OAuth:
		v.checkOAuth(value)
	case *OAuthFault:
		v.checkOAuthFault(value)
	case *Tool:
		v.checkTool(value)
	case *Case:
		v.checkCase(value)
	case *Content:
		v.checkContent(value)
	case *ServerFault:
		v.checkServerFault(value)
	case *Action:
		v.checkAction(value)
	case *Turn:
		v.checkTurn(value)
	case *Side:
		if strings.TrimSpace(value.When) == "" {
			v.failAt("when", "when is empty; give some words of the side request's prompt")
		}
	case *Block:
		v.exactlyOne("a block", given{"think", value.Think != nil}, given{"say", value.Say != nil}, given{"call", value.Call != nil})
	case *Call:
		v.checkCall(value)
	case *ModelFault:
		v.checkModelFault(value)
	case *Expect:
		v.checkExpect(value)
	case *Count:
		v.checkCount(*value)
	case Count:
		v.checkCount(value)
	case *ToolRef:
		v.checkToolRef(*value)
	case *time.Duration:
		if *value > maxDuration {
			v.fail("%s is longer than the limit of %s", field.Key, maxDuration)
		}
	default:
		v.checkStateful(value)
	}
}

// fail reports a fault of the value being checked.
func (v *validator) fail(format string, args ...any) {
	if v.err == nil {
		v.err = v.positions.Errorf(v.at, format, args...)
	}
}

// in runs check on the part of the value that steps lead to.
func (v *validator) in(check func(), steps ...any) {
	if v.err != nil {
		return
	}
	outer := v.at
	v.at = outer.To(steps...)
	check()
	v.at = outer
}

// failAt reports a fault of one key of the value being checked.
func (v *validator) failAt(key, format string, args ...any) {
	v.in(func() { v.fail(format, args...) }, key)
}

// each checks the entries of the list under key.
func (v *validator) each(key string, list []string, check func(string)) {
	for i, entry := range list {
		v.in(func() { check(entry) }, key, i)
	}
}

func (v *validator) checkScenario(s *Scenario) {
	v.checkConversation(s)
	v.each("needs", s.Needs, func(name string) { v.checkName("feature", name, FeatureNames()) })
	v.checkObject("input", s.Input)
	for _, key := range slices.Sorted(maps.Keys(s.inputFields())) {
		v.in(func() { v.checkSpelling("field of the run input", key, runinput.Keys()) }, "input", key)
	}
	v.checkAddresses("input", string(s.Input))
	v.checkTotals(s)
}

func (v *validator) checkName(kind, name string, names []string) {
	if !slices.Contains(names, name) {
		v.fail("unknown %s %.80q; %s", kind, name, suggest.Hint(name, names))
	}
}

// checkSpelling is for open sets: it lets any name pass that is not a known one misspelt.
func (v *validator) checkSpelling(kind, name string, names []string) {
	if slices.Contains(names, name) {
		return
	}
	if nearest, alike := suggest.Nearest(name, names); alike && max(len(name)-len(nearest), len(nearest)-len(name)) <= 1 {
		v.checkName(kind, name, names)
	}
}

func (v *validator) checkServerName(name string) {
	if v.servers[name] != nil {
		return
	}
	var names []string
	for _, server := range v.scenario.Servers {
		names = append(names, server.Name)
	}
	v.checkName("server", name, names)
}

func (v *validator) checkToolRef(ref ToolRef) {
	serverName, toolName := ref.Split()
	if v.tools[ref] != nil || v.servers[serverName].hasFiller(toolName) {
		return
	}
	if server := v.servers[serverName]; server != nil && server.Real != nil && toolName != "" {
		return
	}
	var refs, toolNames []string
	for _, server := range v.scenario.Servers {
		for _, name := range server.toolNames() {
			refs, toolNames = append(refs, server.Name+"/"+name), append(toolNames, name)
		}
		if server.Filler > 0 {
			last := fillerPrefix + strconv.Itoa(server.Filler)
			refs, toolNames = append(refs, server.Name+"/"+last), append(toolNames, last)
		}
	}
	if name, alike := suggest.Nearest(string(ref), toolNames); alike && !strings.Contains(string(ref), "/") {
		v.fail("unknown tool %.80q; did you mean %q?", ref, refs[slices.Index(toolNames, name)])
	}
	v.checkName("tool", string(ref), refs)
}

var address = regexp.MustCompile(`\$\{([\w-]+)\.(url|origin|token)\}`)

// checkAddresses checks the placeholders that stand for a stub's address or token.
func (v *validator) checkAddresses(key, text string) {
	for _, match := range address.FindAllStringSubmatch(text, -1) {
		if match[1] != modelName {
			v.in(func() { v.checkServerName(match[1]) }, key)
		}
	}
}

func (v *validator) checkObject(key string, raw json.RawMessage) {
	if len(raw) > 0 && !strings.HasPrefix(strings.TrimSpace(string(raw)), "{") {
		v.failAt(key, "%s must be a map", key)
	}
}

func (v *validator) checkHeaders(headers map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		v.in(func() {
			if !headerName.MatchString(name) {
				v.fail("%.80q cannot be the name of an HTTP header", name)
			}
			if strings.ContainsAny(headers[name], "\r\n\x00") {
				v.fail("the value of header %.80s must be one line", name)
			}
		}, "headers", name)
		v.checkAddresses("headers", headers[name])
	}
}

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

func (v *validator) checkEvent(event string) {
	kind, subject, _ := strings.Cut(event, " ")
	switch kind {
	case "called", "answered", "cancelled", "asked":
		v.checkToolRef(ToolRef(subject))
	case "listening", "relisted":
		v.checkServerName(subject)
	case "step":
		if step, err := strconv.Atoi(subject); err != nil || strconv.Itoa(step) != subject {
			v.fail(`the event %.80q needs a number, as in "step 2"`, event)
		} else {
			v.checkStep(step, v.steps)
		}
	default:
		v.checkName("event", kind, []string{"called", "answered", "cancelled", "asked", "listening", "relisted", "step"})
	}
}

func (v *validator) checkStep(step, last int) {
	if step < 1 || step > last {
		v.fail("there is no step %d; the model's steps are 1 to %d", step, v.steps)
	}
}

// given says whether a key is there.
type given struct {
	key string
	set bool
}

func (v *validator) atMostOne(keys ...given) {
	first := ""
	for _, key := range keys {
		switch {
		case key.set && first != "":
			v.failAt(key.key, "give %s or %s, not both", first, key.key)
		case key.set:
			first = key.key
		}
	}
}

func (v *validator) exactlyOne(what string, keys ...given) {
	v.atMostOne(keys...)
	var names []string
	for _, key := range keys {
		if key.set {
			return
		}
		names = append(names, key.key)
	}
	v.fail("%s needs one of: %s", what, strings.Join(names, ", "))
}
