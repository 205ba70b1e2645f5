// Package mcpserver plays the MCP server that a scenario describes.
//
//	server := mcpserver.New(&scenario.Servers[0], mcpserver.Options{Recorder: rec, URL: origin})
//	defer server.Close()
//	go http.Serve(listener, server)
//
// A transport (streamable.go, httpsse.go, stdio.go) turns what arrives into requests. Each request becomes a
// job, which pairs the method's answer with the scripted way to deliver it, and leaves through an outlet.
//
// # Revisions
//
// A server answers initialize with the client's revision if it speaks that, and else with its own newest. It then sends
// only what that revision has, except where a scenario gives raw JSON.
//
//   - 2024-11-05: audio, resource links and structured results go as text.
//   - 2025-03-26: adds audio and the completions capability. Only this revision has JSON-RPC batches.
//   - 2025-06-18: adds resource links, structured results, output schemas and elicitation. MCP-Protocol-Version is checked.
//   - 2025-11-25: a resumable stream opens with an event that has an id and no data.
//   - 2026-07-28: has no handshake, sessions, GET or ping, and adds server/discover, subscriptions/listen and
//     input_required. _meta and the Mcp-* headers are checked against each other.
//
// A server waits at most two seconds for the reply to a request of its own, or for an event in until. Before 2026-07-28 it
// still answers a call that was cancelled, as the specification allows.
//
// # Refusals
//
// A lenient server serves these requests, and any other refuses them:
//
//   - Accept lacks JSON or event streams: 406.
//   - Content-Type is not JSON: 415.
//   - No Mcp-Session-Id after initialize, or an unsupported MCP-Protocol-Version: 400.
//   - On stdio and HTTP+SSE, a request before initialize: error -32600.
//   - Under 2026-07-28, an incomplete _meta, or headers that disagree with the body: 400.
//
// Every server refuses these:
//
//   - A session that is unknown, deleted or expired: 404.
//   - A body that is not JSON-RPC, or a batch outside 2025-03-26: 400.
//   - A missing or wrong token, where one is required: 401.
//   - An unknown method: error -32601. An unknown tool or cursor: error -32602.
package mcpserver
