// Package reference is a complete LLM agent that uses MCP tools. It speaks Anthropic's Messages,
// OpenAI's Chat Completions and Responses, Gemini's generateContent and Bedrock's Converse, and is what mcpconform's goldens are made of.
//
//	host := reference.Host{Environ: os.Environ()}
//	result, err := host.Run(ctx, reference.Input{
//		Prompt: "What changed this week?",
//		MCP:    []reference.Server{{Name: "docs", URL: "https://mcp.example.com/mcp"}},
//	})
//
// An [Input] says what to do, and a [Host] what the run may reach. [Main] is the same agent with the
// manners of a process: JSON in, JSON out, and an exit code.
//
// For several turns, [Host.Open] gives a [Conversation]. Call its Prompt for each turn, and Close at the end. To cancel a
// turn, end its context with the cause [ErrCancelled].
//
// A client capability is declared only if its field of Host is set. With roots, sampling or elicitation, the GET stream is
// opened to every Streamable HTTP server that uses initialize. A handler's time counts against the call's deadline.
// Host.Allow governs HTTP alone, and an Input can name a command to start, so do not build one from untrusted text.
//
// # Events
//
// Host.Events, and the flag --events, get each effect as a line of JSON when it starts. The first also has "version": 1.
// No line holds a whole request, so the file grows with the conversation and not with its square. Beside "kind", a line has:
//
//   - connect: server, timeoutMs
//   - infer: step; closing, the step cap's text
//   - summarize: closing, the instruction; halvings, how often results were dropped
//   - call: id, server, tool, arguments, timeoutMs
//   - ask: calls, those that wait for approval
//   - disconnect: server
//   - readSkill: id, server, name
//   - writeSkill: id, skill
//   - append: message; join, if its content goes into the message before it
//   - replace: messages, the new start of the transcript; keep, how many of its last messages follow them
//
// # Reading the code
//
// Start at internal/core, the loop as a state machine from events to effects. It does no I/O and reads no clock.
// conversation.go, run.go and servers.go perform its effects, user.go reads the lines on stdio, and state.go saves a
// conversation. Under internal, provider has the APIs' formats, inference sends and retries, mcpclient holds the
// sessions, fetch has the allow-list and the keys, and input checks the input.
package reference
