package responses

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/codec"
	"github.com/mcpconform/mcpconform/internal/llm/openai"
	"github.com/mcpconform/mcpconform/internal/wire"
)

type checker struct {
	openai.Checker
	// whole is the request with the history that the provider holds.
	whole *llm.Request
}

func (provider API) Check(request *llm.Request, ledger *llm.Ledger) []llm.Objection {
	c := checker{Checker: openai.Checker{Checker: codec.NewChecker(provider, request, ledger)}}
	c.whole = ledger.Expand(c.Request)
	c.checkFields()
	c.CheckSampling()
	c.checkTools()
	c.checkItems()
	c.checkPairing()
	c.checkReasoning()
	return c.FirmFirst()
}

func (c checker) checkFields() {
	r, input := c.Request, c.Body.Get("input")
	// A stored prompt or conversation can stand in for the model and the input.
	held := c.Body.Get("prompt").Given() || c.Body.Get("conversation").Given()
	if r.Model == "" && !held {
		c.Missing("model")
	}
	switch {
	case input.Given() && !input.IsString() && !input.IsArray():
		c.WrongType(llm.RequiredFields, "input", "one of a string or array of input items")
	case held || r.PreviousID != "":
	case !input.Given():
		c.Missing("input")
	case input.IsArray() && input.Empty():
		c.ObjectAt(llm.MessagesNotEmpty, "input", "missing_required_parameter", `One of "input" or "previous_response_id" or 'prompt' or 'conversation' must be provided.`)
	}
	if r.PreviousID == "" {
		return
	}
	if c.Body.Get("conversation").Given() {
		c.ObjectAt(llm.FieldsSupported, "previous_response_id", "mutually_exclusive_parameters",
			"Mutually exclusive parameters. Ensure you are only providing one of: 'previous_response_id' or 'conversation'.")
	}
	if entry, known := c.Ledger.Find(llm.ByAnswerID, r.PreviousID); known && entry.Asked.Unstored || !known && c.Ledger.KnowsAll() {
		c.ObjectAt(llm.StoredItemsExist, "previous_response_id", "previous_response_not_found", "Previous response with id '%s' not found.", r.PreviousID)
	}
}

func (c checker) checkTools() {
	list := c.Body.Get("tools")
	if list.Given() && !list.IsArray() {
		c.WrongType(llm.RequiredFields, "tools", "an array")
	}
	c.checkToolList(func(field string) string { return field }, list)
	if size := list.Len(); size > openai.MaxTools {
		c.LongArray(llm.ToolListPortable, "tools", size)
	}
	listed := readTools(list)
	c.CheckDistinct(listed)
	has := func(tools []llm.Tool, kind llm.ToolKind) bool {
		return slices.ContainsFunc(tools, func(tool llm.Tool) bool { return tool.Kind == kind })
	}
	defers := func(tools []llm.Tool) bool {
		return slices.ContainsFunc(tools, func(tool llm.Tool) bool { return tool.Deferred })
	}
	switch all := c.whole.Tools; {
	case has(listed, llm.HostedSearch) && !defers(all):
		c.ObjectAt(llm.ToolSearchLegal, "tools", "", "Invalid Value: 'tools.tool_search'. tools.tool_search requires at least one deferred tool.")
	case defers(listed) && !has(all, llm.HostedSearch) && !has(all, llm.ClientSearch):
		c.ObjectAt(llm.ToolSearchLegal, "tools", "", "Invalid Value: 'tools.defer_loading'. Deferred tools require tools.tool_search.")
	}
	if r := c.whole; r.ToolChoice == "required" && len(r.Tools) == 0 {
		c.ObjectAt(llm.ToolChoiceLegal, "tool_choice", "", "Tool choice 'required' must be specified with 'tools' parameter.")
	} else if c.Body.Get("tool_choice").Type() == "function" && r.ForcesAbsentTool() {
		c.ObjectAt(llm.ToolListPortable, "tool_choice", "", "Tool choice '%s' not found in 'tools' parameter.", r.ForcedTool)
	}
}

func (c checker) checkToolList(owner openai.Path, list wire.Value) {
	for i, tool := range list.Items() {
		at := func(field string) string { return owner(fmt.Sprintf("tools[%d].%s", i, field)) }
		switch tool.Type() {
		case "":
			c.Missing(at("type"))
		case "function", "custom":
			c.CheckFunction(at, tool, llm.ToolListPortable)
		case "namespace":
			c.checkToolList(at, tool.Get("tools"))
		}
	}
}

func (c checker) checkItems() {
	itemIDs, callIDs := map[string]bool{}, map[string]bool{}
	for i, item := range c.Body.Get("input").Items() {
		at := func(field string) string { return fmt.Sprintf("input[%d].%s", i, field) }
		id := item.Get("id").Str()
		if id != "" && itemIDs[id] {
			c.ObjectAt(llm.IDsUnique, "input", "", "Duplicate item found with id %s. Remove duplicate items from your input and try again.", id)
		}
		itemIDs[id] = true
		switch itemType(item) {
		case "":
			c.Missing(at("type"))
		case "message":
			if id != "" && !strings.HasPrefix(id, "msg") {
				c.ObjectAt(llm.IDsLegal, at("id"), "invalid_value", "Invalid '%s': '%s'. Expected an ID that begins with 'msg'.", at("id"), id)
			}
			c.checkMessage(at, item)
		case "function_call":
			c.checkFunctionCall(at, item, callIDs)
		case "function_call_output", "custom_tool_call_output":
			if !item.Get("call_id").IsString() && !item.Get("name").IsString() {
				c.Missing(at("call_id"))
			}
			c.checkParts(at, "output", item)
		case "reasoning":
			if !item.Get("summary").Given() {
				c.Missing(at("summary"))
			}
			c.checkEncrypted(item)
		case "compaction":
			c.checkEncrypted(item)
		case "item_reference":
			c.checkStored(id)
		case "additional_tools", "tool_search_output":
			c.checkToolList(at, item.Get("tools"))
		}
	}
}

func (c checker) checkMessage(at openai.Path, item wire.Value) {
	if role := item.Get("role").Str(); role != llm.User && role != llm.Assistant && role != llm.System && role != "developer" {
		c.WrongValue(llm.RequiredFields, at("role"), role)
	}
	c.checkParts(at, "content", item)
}

func (c checker) checkParts(at openai.Path, field string, item wire.Value) {
	parts := item.Get(field)
	if !parts.Given() {
		c.Missing(at(field))
	} else if !parts.IsString() && !parts.IsArray() {
		c.WrongType(llm.ContentSupported, at(field), "one of a string or array of objects")
	}
	for i, part := range parts.Items() {
		partAt := func(name string) string { return at(fmt.Sprintf("%s[%d].%s", field, i, name)) }
		switch kind := part.Type(); {
		case kind == "":
			c.Missing(partAt("type"))
		case kind == "text" || kind == "image" || kind == "image_url" || slices.Contains(codec.McpOnlyTypes, kind):
			c.WrongValue(llm.ContentSupported, partAt("type"), kind)
		case kind == "input_file" && isSoundOrFilm(part.Get("file_data").Str()):
			c.ObjectAt(llm.ContentSupported, partAt("file_data"), "invalid_value",
				"Invalid file data: '%s'. Expected a base64-encoded data URL with a valid file MIME type, but got an unsupported one.", partAt("file_data"))
		case kind == "input_image":
			c.CheckImageType(partAt, part)
		}
	}
}

func isSoundOrFilm(dataURL string) bool {
	return strings.HasPrefix(dataURL, "data:audio/") || strings.HasPrefix(dataURL, "data:video/")
}

func (c checker) checkFunctionCall(at openai.Path, item wire.Value, callIDs map[string]bool) {
	if !item.Get("name").IsString() {
		c.Missing(at("name"))
	} else if !item.Get("arguments").IsString() {
		c.WrongType(llm.RequiredFields, at("arguments"), "a string")
	}
	if id := item.Get("id"); id.IsString() && !strings.HasPrefix(id.Str(), "fc") {
		c.ObjectAt(llm.IDsLegal, at("id"), "invalid_value", "Invalid '%s': '%s'. Expected an ID that begins with 'fc'.", at("id"), id.Str())
	}
	c.CheckCall(at, "call_id", item.Get("call_id"), item.Get("arguments"), callIDs)
}

func (c checker) checkEncrypted(item wire.Value) {
	id, content, ground := item.Get("id").Str(), item.Get("encrypted_content").Str(), llm.ThinkingSigned
	if item.Type() == "compaction" {
		ground = llm.CompactionLegal
	}
	entry, issuedID := c.Ledger.Find(llm.ByItemID, id)
	_, issuedContent := c.Ledger.Find(llm.BySignature, content)
	switch {
	case content == "" && id != "":
		c.checkStored(id)
	case content == "", issuedContent && !c.Ledger.Foreign(content, c.Request):
	case issuedContent, llm.Damaged(content), c.Ledger.KnowsAll() && issuedID && entry.Block().Signature != "":
		c.ObjectAt(ground, "input", "invalid_encrypted_content", "The encrypted content for item %s could not be verified.", id)
	}
}

func (c checker) checkStored(id string) {
	if entry, known := c.Ledger.Find(llm.ByItemID, id); known && entry.Asked.Unstored || !known && (c.Request.Unstored || c.Ledger.KnowsAll()) {
		c.ObjectWith(llm.StoredItemsExist, llm.Failure{Status: http.StatusNotFound, Kind: llm.NotFound, Param: "input"},
			"Item with id '%s' not found. Items are not persisted when `store` is set to false. "+
				"Try again with `store` set to true, or remove this item from your input.", id)
	}
}

// checkPairing lets anything come between a call and its output, as this API does.
func (c checker) checkPairing() {
	calls, results := map[string]int{}, map[string]int{}
	blocks := slices.DeleteFunc(llm.Spoken(c.whole.Messages), func(b *llm.Block) bool { return b.Kind != llm.Call && b.Kind != llm.Result || b.Via.Hosted() })
	for _, b := range blocks {
		if b.Kind == llm.Call {
			calls[b.ID]++
		} else {
			results[b.ID]++
		}
	}
	unseen := c.whole.Origin.Partial || c.Body.Get("conversation").Given()
	namespaces := onlyNamespaces(c.whole.Tools)
	for _, b := range blocks {
		switch {
		case b.Kind == llm.Call && results[b.ID] == 0 && !b.Async:
			c.ObjectAt(llm.CallsAnswered, "input", "", "No tool output found for function call %s.", b.ID)
		case b.Kind == llm.Call && b.Via == llm.Function && b.Namespace == "" && namespaces[b.Name] != "":
			c.ObjectAt(llm.CallsKeepNamespace, "input", "", "Missing namespace for function_call '%s'. It does not exist in the default namespace. "+
				"Round-trip the model's function_call item with its namespace field included.", b.Name)
		case b.Kind == llm.Call, b.ID == "":
		case calls[b.ID] == 0 && !unseen:
			c.ObjectAt(llm.ResultsHaveCalls, "input", "", "No tool call found for function call output with call_id %s.", b.ID)
		case results[b.ID] > max(calls[b.ID], 1):
			c.ObjectAt(llm.OneResultPerCall, "input", "", "Function call %s has more than one output.", b.ID)
		}
	}
}

// onlyNamespaces gives a namespace for each tool name that no tool outside a namespace has.
func onlyNamespaces(tools []llm.Tool) map[string]string {
	namespaces := map[string]string{}
	for i := range tools {
		if namespace, seen := namespaces[tools[i].Name]; !seen || namespace != "" {
			namespaces[tools[i].Name] = tools[i].Namespace
		}
	}
	return namespaces
}

func (c checker) checkReasoning() {
	present := map[string]bool{}
	for _, message := range c.whole.Messages {
		for i := range message.Blocks {
			if b := &message.Blocks[i]; b.Kind == llm.Thinking {
				present[b.ItemID], present[b.Signature] = true, true
			}
		}
	}
	delete(present, "")
	var waiting string
	alone := func() {
		if waiting != "" {
			c.ObjectAt(llm.ReasoningItemsPaired, "input", "", "Item '%s' of type 'reasoning' was provided without its required following item.", waiting)
		}
	}
	for _, item := range c.Body.Get("input").Items() {
		id, kind := item.Get("id").Str(), itemType(item)
		// A stored reasoning item knows the message after it by its id.
		if role := item.Get("role").Str(); role != "" && (role != llm.Assistant || id == "" && !c.Request.Unstored) || strings.HasSuffix(kind, "_call_output") {
			alone()
		}
		if waiting = ""; kind == "reasoning" {
			waiting = id
			continue
		}
		if entry, known := c.Ledger.Find(llm.ByItemID, id); known && entry.Index > 0 && entry.Block().Kind != llm.Thinking {
			if before := entry.Blocks[entry.Index-1]; before.Kind == llm.Thinking && !present[before.ItemID] && !present[before.Signature] {
				c.ObjectAt(llm.ReasoningItemsPaired, "input", "", "Item '%s' of type '%s' was provided without its required 'reasoning' item: '%s'.", id, kind, before.ItemID)
			}
		}
	}
	alone()
	if llm.DropsReasoning(c.Ledger, c.whole) {
		c.ObjectAt(llm.ThinkingReplayed, "input", "", "The reasoning items of the latest turn did not come back with its calls.")
	}
}
