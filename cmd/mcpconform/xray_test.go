package main

import "testing"

func TestXray(t *testing.T) {
	inEmptyProject(t, map[string]string{"empty.json": `{"version": 1, "exchanges": []}`})
	invoke(t, "run", "basics/two-turns", "indexed/search-expands", "--provider", "openai", "--out", "out").want(exitHeld)
	const plain, expanding = "out/basics/two-turns/openai.json", "out/indexed/search-expands/openai.json"

	invoke(t, "xray", plain, "--strict").want(exitHeld, "ok: ", "~ marks an estimate")
	invoke(t, "xray", expanding).want(exitHeld, "warning: the tools change: 1 added", "+calc__root")
	invoke(t, "xray", expanding, "--json", "--strict").want(exitFailed, `"cause": "tool-set"`)
	invoke(t, "xray", plain, expanding).want(exitHeld, "tools only in B: ", "search_tools")
	invoke(t, "xray", "empty.json", plain, "--json").want(exitHeld, `"status": "no-model-calls"`)
	invoke(t, "xray", "empty.json", "--strict").want(exitUnable, "no model call")
	invoke(t, "xray", "absent.json").want(exitUnable, "absent.json")
}
