about: A server whose URL scheme is not in host.fetchers is reported as failed under its name, and the run goes on.
advice: When a scheme has no fetcher, record the error under that server's name, and go on without it.
exactOnly: true
needs: host
providers: [anthropic]
prompt: say hello
input: {mcp: [{name: peer, url: "iroh:///peer/mcp"}]}
model:
  - say: Hello there.
expect:
  stop: end_turn
