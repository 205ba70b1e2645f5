// Package filter runs an ordered chain of filters on what passes through a stub server.
//
//	chain := filter.NewChain(server, extensions, logger)
//	args, err := chain.Call(ctx, "remove", args) // err is a block, in words for the model
//
// A filter is scripted in a scenario (scripted.go), a Go function, or an executable (executable.go).
//
// They run in that order. Each passes the data on, replaces it or blocks it. A block ends the chain, and the model gets a
// failed result that names the filter and the reason. A filter that crashes, answers wrongly or exceeds the server's
// filterTimeout is logged and passed over.
//
// # Events
//
//   - call: data is the tool's arguments. A batch is shown whole, and then call by call. A block keeps the tool from running.
//   - send: data is {"from", "to", "text"} of a relay's message, of which only the text can be changed.
//   - result: data is the tool's result, with content and structuredContent. A block withholds it, but the tool has run.
//
// # Executables
//
// The files of a folder are loaded in the order of their names, except those that start with a dot. A scenario cannot load
// them. The program is started for each event, reads one line of JSON, prints one JSON object of up to 64 MiB and exits with 0.
// An unknown key makes the answer invalid.
//
//	{"version":1,"on":"call","server":"notes","tool":"remove","data":{"key":"plan"}}
//
// The answer depends on the event's "on":
//
//   - load, sent once, with 5 s to answer: "on" lists the events that it wants, "tools" lists {name, description,
//     inputSchema} to add, and "servers" limits it to the servers of those names.
//   - call, send, result: nothing or {} to pass, {"data": {...}} to replace, {"block": "reason"} to block.
//   - tool, a call of an added tool with the arguments as data, with a minute to answer: "text", "structured" and
//     "isError". A crash is the tool's failure.
//
// An added tool does not replace one of the server's. For a script to call it, the scenario declares it with nothing in it,
// as in tools: {whoami: {}}.
package filter
