package input

import "testing"

func TestDynamicAllows(t *testing.T) {
	list := Dynamic{"https://mcp.test/allowed", "webrtc:///", "my.hook"}
	for url, want := range map[string]bool{
		"https://mcp.test/allowed":             true,
		"https://MCP.test:443/allowed/mcp?a=b": true,
		"webrtc:///peer/mcp":                   true,
		"https://mcp.test/allowedx/mcp":        false,
		"https://mcp.test/allowed/../x":        false,
		"https://mcp.test/allowed/%2e%2e/x":    false,
		"https://mcp.test/allowed/..;/x":       false,
		"https://mcp.test/allowed%2Fx":         false,
		"https://mcp.test@other.test/allowed":  false,
		"https://mcp.test:8443/allowed":        false,
		"http://mcp.test/allowed":              false,
		"iroh:///peer/mcp":                     false,
	} {
		if got := list.Allows(Server{URL: url}); got != want {
			t.Errorf("%s: got %v, want %v", url, got, want)
		}
	}
	if !list.Allows(Server{Hook: "my.hook"}) || list.Allows(Server{Hook: DefaultHook}) || (Dynamic{AnyURL}).Allows(Server{Hook: AnyURL}) {
		t.Error("a hook must be allowed by its own entry, and only by that")
	}
}
