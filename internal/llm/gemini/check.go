package gemini

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/codec"
	"github.com/mcpconform/mcpconform/internal/wire"
)

const (
	maxName         = 128
	maxDeclarations = 512
	// firstSigning is the first generation that checks signatures.
	firstSigning = 30
)

var (
	// roles has two that older clients and Google's own examples give to a turn of results.
	roles = []string{"", llm.User, modelRole, "function", "tool"}
	// foreignFields are those of other APIs and of MCP. Any other unknown field is let in, since Google adds fields.
	foreignFields = strings.Fields("messages input system stream maxTokens temperature toolChoice type content inputSchema annotations strict")
	dummies       = []string{"skip_thought_signature_validator", "context_engineering_is_the_way_to_go"}
)

type checker struct {
	*codec.Checker
	generation int
}

func (provider API) Check(request *llm.Request, ledger *llm.Ledger) []llm.Objection {
	c := &checker{Checker: codec.NewChecker(provider, request, ledger)}
	c.generation = generation(c.Request.Model)
	c.checkNames("", c.Body)
	c.checkTools()
	c.checkContents()
	c.checkPairing()
	c.checkSignatures()
	c.checkLastTurn()
	return c.FirmFirst()
}

func (c *checker) checkNames(at string, v wire.Value) {
	for key := range v.Fields() {
		if slices.Contains(foreignFields, camel(key)) {
			c.Object(llm.FieldsSupported, "Invalid JSON payload received. Unknown name %q at '%s': Cannot find field.", key, at)
		}
	}
}

func (c *checker) checkTools() {
	names := map[string]bool{}
	for t, tool := range listed(c.Body.Get("tools")) {
		for d, declared := range listed(get(tool, "functionDeclarations")) {
			at, name := fmt.Sprintf("tools[%d].function_declarations[%d]", t, d), declared.Get("name").Str()
			if !codec.SpelledWith(name, "_.:-") || len(name) > maxName || strings.ContainsAny(name[:1], "0123456789.:-") {
				c.Object(llm.ToolNameLegal, "* GenerateContentRequest.%s.name: Invalid function name %q. Must start with a letter or an underscore. "+
					"Must be alphameric (a-z, A-Z, 0-9), underscores (_), dots (.), colons (:), or dashes (-), with a maximum length of %d.", at, name, maxName)
			}
			if names[name] {
				c.Object(llm.ToolNamesUnique, "Duplicate function declaration found: %s", name)
			}
			names[name] = true
			c.checkNames(at, declared)
			c.checkParameters(at, declared.Get("parameters"), get(declared, "parametersJsonSchema"))
		}
	}
	if len(names) > maxDeclarations {
		c.Object(llm.ToolListPortable, "At most %d function declarations can be specified.", maxDeclarations)
	} else if c.Request.ForcesAbsentTool() && !c.Request.Origin.Partial {
		c.Object(llm.ToolListPortable, "`allowed_function_names` should be a subset of the provided `function_declarations` names.")
	}
}

func (c *checker) checkParameters(at string, subset, schema wire.Value) {
	switch kind := schema.Get("type"); {
	case subset.Given() && schema.Given():
		c.Object(llm.SchemaValid, "* GenerateContentRequest.%s: only one of parameters and parameters_json_schema may be set", at)
	case subset.Given():
		c.checkSubset(at+".parameters", subset)
	case schema.Given() && (!schema.IsObject() || kind.IsString() && typeOf(kind) != "object"):
		c.Object(llm.SchemaRootObject, "* GenerateContentRequest.%s.parameters_json_schema: the schema must describe an object", at)
	case strings.Contains(schema.Raw(), `"$ref"`):
		if dangling := codec.InspectSchema(schema, false).Dangling; dangling != "" {
			c.Object(llm.SchemaPortable, "* GenerateContentRequest.%s.parameters_json_schema: reference to undefined schema %s", at, dangling)
		}
	}
}

func (c *checker) checkContents() {
	contents := listed(c.Body.Get("contents"))
	if len(contents) == 0 {
		c.Object(llm.MessagesNotEmpty, "* GenerateContentRequest.contents: contents is not specified")
	}
	if system := get(c.Body, "systemInstruction"); system.Given() && !system.IsObject() {
		c.Object(llm.RequiredFields, "Invalid value at 'system_instruction' (type.googleapis.com/google.ai.generativelanguage.v1beta.Content), %s", system.Raw())
	}
	for m, content := range contents {
		if role := content.Get("role").Str(); !slices.Contains(roles, strings.ToLower(role)) {
			c.Object(llm.RequiredFields, "Please use a valid role: user, model. (got %q)", role)
		}
		parts := listed(content.Get("parts"))
		if len(parts) == 0 {
			c.Object(llm.MessagesNotEmpty, "* GenerateContentRequest.contents[%d].parts: contents.parts must not be empty.", m)
		}
		for i, part := range parts {
			c.checkPart(m, i, part)
		}
	}
}

func (c *checker) checkPart(m, i int, part wire.Value) {
	const path = "* GenerateContentRequest.contents[%d].parts[%d]"
	empty := true
	for key, v := range part.Fields() {
		name := camel(key)
		if !v.Given() || name == "thought" {
			continue
		}
		switch empty = false; name {
		case "type", "mimeType", "data":
			c.Object(llm.ContentSupported, "Invalid JSON payload received. Unknown name %q at 'contents[%d].parts[%d]': Cannot find field.", key, m, i)
		case "functionCall":
			if args := v.Get("args"); args.Given() && !args.IsObject() {
				c.Object(llm.ArgumentsAreObject, "Invalid value at 'contents[%d].parts[%d].function_call.args' (type.googleapis.com/google.protobuf.Struct), %s", m, i, args.Raw())
			}
		case "functionResponse":
			if v.Get("name").Empty() {
				c.Object(llm.RequiredFields, path+".function_response.name: Name cannot be empty.", m, i)
			}
			if response := v.Get("response"); response.Given() && !response.IsObject() {
				c.Object(llm.ContentSupported, "Invalid value at 'contents[%d].parts[%d].function_response.response' (type.googleapis.com/google.protobuf.Struct), %s", m, i, response.Raw())
			} else if strings.Contains(response.Raw(), `"$ref"`) {
				c.checkReferences(response, listed(v.Get("parts")))
			}
		}
	}
	if empty {
		c.Object(llm.MessagesNotEmpty, path+".data: required oneof field 'data' must have one initialized field", m, i)
	}
}

// checkReferences refuses a $ref in a result, such as one in a schema that a tool returned, unless it names one of the result's files.
func (c *checker) checkReferences(v wire.Value, files []wire.Value) {
	if ref := v.Get("$ref"); ref.IsString() && (c.generation == 0 || c.generation >= firstSigning) && !slices.ContainsFunc(files, func(part wire.Value) bool {
		return get(get(part, "inlineData"), "displayName").Str() == ref.Str() || get(get(part, "fileData"), "displayName").Str() == ref.Str()
	}) {
		c.Object(llm.ContentSupported, "The referenced name `%s` in function_response.response does not match to a display_name in the function_response.parts.", ref.Str())
	}
	for _, field := range v.Fields() {
		c.checkReferences(field, files)
	}
	for _, item := range v.Items() {
		c.checkReferences(item, files)
	}
}

func partsOf(content wire.Value, kind string) (found []wire.Value) {
	for _, part := range listed(content.Get("parts")) {
		if v := get(part, kind); v.Given() {
			found = append(found, v)
		}
	}
	return found
}

// checkPairing counts, as the service does: the turn after a turn of calls has as many results.
func (c *checker) checkPairing() {
	const uneven = "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn."
	var calls []wire.Value
	// A cached content may hold the start of the history.
	begun := c.Request.Origin.Partial
	for m, content := range listed(c.Body.Get("contents")) {
		results := partsOf(content, "functionResponse")
		switch {
		case isModels(content) && len(results) == 0:
			if calls = append(calls, partsOf(content, "functionCall")...); len(calls) > 0 && !begun {
				c.Object(llm.CallsFollowUser, "Please ensure that function call turn comes immediately after a user turn or after a function response turn.")
			}
			continue
		case len(results) < len(calls):
			c.Object(llm.CallsAnswered, uneven)
		case len(results) > len(calls) && len(calls) > 0:
			c.Object(llm.ResultsHaveCalls, uneven)
		case len(results) > len(calls) && (m > 0 || !begun):
			c.Object(llm.ResultsHaveCalls, "Please ensure that function response turn comes immediately after a function call turn.")
		default:
			c.checkEchoes(calls, results)
		}
		calls, begun = nil, true
	}
	if len(calls) > 0 {
		c.Object(llm.CallsAnswered, uneven)
	}
}

// checkEchoes finds results that the service takes, and may then give to the wrong call.
func (c *checker) checkEchoes(calls, results []wire.Value) {
	names, ids := map[string]int{}, map[string]bool{}
	for _, result := range results {
		names[result.Get("name").Str()]++
		ids[result.Get("id").Str()] = true
	}
	for _, call := range calls {
		name, id := call.Get("name").Str(), call.Get("id").Str()
		if names[name]--; names[name] < 0 {
			c.Object(llm.ContentPortable, "No function response has the name of the function call %q.", name)
		}
		if id != "" && !ids[id] {
			c.Object(llm.IDsPortable, "No function response has the id of the function call %q.", id)
		}
	}
}

// checkSignatures wants one on the first call of each step since the user last spoke.
func (c *checker) checkSignatures() {
	current := true
	for m, message := range slices.Backward(c.Request.Messages) {
		if message.Role == llm.User {
			current = current && slices.ContainsFunc(message.Blocks, func(b llm.Block) bool { return b.Kind == llm.Result })
			continue
		}
		first := slices.IndexFunc(message.Blocks, func(b llm.Block) bool { return b.Kind == llm.Call })
		for i := range message.Blocks {
			if b := &message.Blocks[i]; b.Signature != "" && c.corrupted(b, current) {
				c.Object(llm.ThinkingSigned, "Corrupted thought signature.")
			} else if b.Signature == "" && i == first && current && c.generation >= firstSigning {
				c.Object(llm.ThinkingSigned, "Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly. "+
					"Additional data, function call `default_api:%s` , position %d.", b.Name, m+1)
			}
		}
	}
}

// corrupted says that a signature is not this API's. One that is unknown may be from a history that the run began with.
func (c *checker) corrupted(b *llm.Block, current bool) bool {
	if entry, known := c.Ledger.Find(llm.BySignature, b.Signature); known {
		return entry.Asked.Origin.Provider != c.Request.Origin.Provider
	}
	if llm.Damaged(b.Signature) {
		return true
	}
	if _, ours := c.Ledger.Find(llm.ByCallID, b.ID); !ours || !current || !c.Ledger.KnowsAll() || llm.Signed(b.Signature) {
		return false
	}
	return !slices.ContainsFunc(dummies, func(dummy string) bool {
		return b.Signature == urlSafe.Replace(dummy) || b.Signature == base64.StdEncoding.EncodeToString([]byte(dummy))
	})
}

func (c *checker) checkLastTurn() {
	messages := c.Request.Messages
	refuses := c.generation >= 36 || c.generation == 35 && strings.Contains(c.Request.Model, "flash-lite")
	if refuses && len(messages) > 0 && messages[len(messages)-1].Role == llm.Assistant {
		c.Object(llm.NoPrefill, "Requests ending with a model turn are not supported.")
	}
}
