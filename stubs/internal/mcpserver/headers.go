package mcpserver

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// nameParameters gives, for each method that has one, the parameter that Mcp-Name repeats.
var nameParameters = map[string]string{"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}

// checkHeaders says how the headers of a 2026-07-28 request disagree with its body, if they do
// (basic/transports/streamable-http#standard-request-headers).
func (j *job) checkHeaders() string {
	header := j.headers()
	if header == nil {
		return ""
	}
	for _, pair := range [][2]string{{versionHeader, july2026}, {"Mcp-Method", j.method}} {
		if header.Get(pair[0]) != pair[1] {
			return fmt.Sprintf("%s must be %q", pair[0], pair[1])
		}
	}
	if nameParameters[j.method] == "" {
		return ""
	}
	name := j.params.Get(nameParameters[j.method])
	if problem := checkMirror(header, "Mcp-Name", name); problem != "" || j.method != "tools/call" {
		return problem
	}
	if tool := j.catalog().find(name.Str); tool != nil {
		return checkParameters(header, gjson.ParseBytes(tool.Schema), j.params.Get("arguments"))
	}
	return ""
}

func checkParameters(header http.Header, schema, args gjson.Result) (problem string) {
	schema.Get("properties").ForEach(func(key, property gjson.Result) bool {
		value := member(args, key.Str)
		if name := property.Get("x-mcp-header").Str; name != "" {
			problem = checkMirror(header, "Mcp-Param-"+name, value)
		} else {
			problem = checkParameters(header, property, value)
		}
		return problem == ""
	})
	return problem
}

func checkMirror(header http.Header, name string, value gjson.Result) string {
	sent := header.Values(name)
	switch {
	case value.Type == gjson.Null && len(sent) > 0:
		return name + " has no value in the body"
	case value.Type == gjson.Null || value.Type == gjson.JSON:
		return ""
	case len(sent) == 0:
		return name + " is missing"
	}
	text, ok := decodeHeaderValue(sent[0])
	if number, err := strconv.ParseFloat(text, 64); ok && value.Type == gjson.Number && err == nil && number == value.Num {
		return ""
	}
	if !ok || text != value.String() {
		return name + " does not match the body"
	}
	return ""
}

// decodeHeaderValue undoes the =?base64?...?= form, without which a value must be printable ASCII.
func decodeHeaderValue(value string) (text string, ok bool) {
	if rest, wrapped := strings.CutPrefix(value, "=?base64?"); wrapped && strings.HasSuffix(rest, "?=") {
		decoded, err := base64.StdEncoding.DecodeString(strings.TrimSuffix(rest, "?="))
		return string(decoded), err == nil
	}
	return value, !strings.ContainsFunc(value, func(r rune) bool { return r > '~' || (r < ' ' && r != '\t') })
}
