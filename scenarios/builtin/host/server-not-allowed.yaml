about: A server whose origin is not in host.allow gets no traffic, and the others work.
advice: Check a server's origin against host.allow before its first request. If it is not allowed, fail only that server.
servers:
  calc:
    tools: {add: "5"}
  other:
    tools: {search: three hits}
prompt: add 2 and 3
providers: [anthropic]
input:
  host:
    allow:
      ${model.origin}: {headers: {x-api-key: "${model.key}"}}
      ${calc.origin}: {}
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - say: 2 + 3 = 5
expect:
  requests: [{server: other, method: "*", times: 0}]
