about: A fetcher that is not a URL is refused before any traffic.
advice: Parse each of host.fetchers as an absolute URL before you connect, even if no server uses it.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {host: {fetchers: {"iroh:": relay}}}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
