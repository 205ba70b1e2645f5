# A seed for FuzzRead: a stdio server and an event stream, cut down to what the readers look at.
version: 2
mcpconform: {version: 1, upstream: 'https://provider.test', servers: [{name: a}, {name: b, url: 'https://b.test/sse'}]}
interactions:
  - request: {method: SPAWN, url: 'stdio:a'}
    response: {code: 0}
    mcpconform: {server: a, process: 1, began: 1ms}
  - request: {method: STDIN, url: 'stdio:a', body: '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'}
    response: {code: 0}
    mcpconform: {server: a, process: 1, began: 2ms}
  - request: {method: STDOUT, url: 'stdio:a'}
    response: {code: 0, body: '{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}'}
    mcpconform: {server: a, process: 1, began: 3ms}
  - request: {method: GET, url: 'https://b.test/sse'}
    response:
      code: 200
      headers: {Content-Type: [text/event-stream]}
      body: "event: endpoint\ndata: /m\n\ndata: {\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\n\n"
    mcpconform: {server: b, began: 4ms, took: 9ms, ending: open, chunks: [26@1ms, 48@2ms]}
  - request: {method: POST, url: 'https://b.test/m', body: '{"jsonrpc":"2.0","id":1,"result":{}}'}
    response: {code: 202}
    mcpconform: {server: b, began: 7ms}
end: finished
