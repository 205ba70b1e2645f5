package mcpclient

import "slices"

// misplacesHeader reports whether a schema has an x-mcp-header that is not reached through properties alone.
// Direct says that the schema itself is reached so.
func misplacesHeader(schema any, direct bool) bool {
	if list, ok := schema.([]any); ok {
		return slices.ContainsFunc(list, func(part any) bool { return misplacesHeader(part, false) })
	}
	keywords, _ := schema.(map[string]any)
	for keyword, value := range keywords {
		switch keyword {
		case "x-mcp-header":
			if !direct {
				return true
			}
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			named, _ := value.(map[string]any)
			for _, part := range named {
				if misplacesHeader(part, direct && keyword == "properties") {
					return true
				}
			}
		case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties", "unevaluatedProperties",
			"propertyNames", "oneOf", "anyOf", "allOf", "not", "if", "then", "else":
			if misplacesHeader(value, false) {
				return true
			}
		}
	}
	return false
}
