about: A stdio server that asks for roots, sampling and both kinds of elicitation before it lists its tools gets a reply to each.
advice: Read the process's stdout and answer its requests from the start, while your own request is pending. Declare only what you serve.
servers:
  curious:
    transport: stdio
    tools:
      add: {result: "5", before: [notify: notifications/progress]}
    faults:
      # Each request goes only to a client that declared it; a ping goes to all.
      - on: tools/list
        before:
          - ping
          - roots/list
          - sampling/createMessage
          - elicitation/create
          - request: elicitation/create
            params: {mode: url, message: Sign in., url: "${curious.origin}/consent", elicitationId: e1}
prompt: add 2 and 3
model:
  - call: {tool: curious/add, args: {a: 2, b: 3}}
  - say: 2 + 3 = 5
expect:
  stop: end_turn
  calls: {curious/add: 1}
  holds: [mcp/answers-ping, mcp/answers-requests]
