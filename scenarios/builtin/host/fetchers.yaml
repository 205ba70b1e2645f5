about: A request for a URL whose scheme is not HTTP goes to that scheme's address in host.fetchers, with the original URL in X-Fetch-Url.
advice: Look the URL's scheme up in host.fetchers, and send the request there, with the original URL in X-Fetch-Url.
servers:
  peer:
    transport: webrtc
    tools: {add: "5"}
  node:
    transport: iroh
    tools: {search: three hits}
prompt: add and search
model:
  - calls: [{tool: peer/add, args: {a: 2, b: 3}}, node/search]
  - say: Five, and three hits.
