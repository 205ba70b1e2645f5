about: A server that fails every request for its second page is not asked for it without end.
advice: Limit the retries of a page, and the fresh starts of a listing.
servers:
  calc:
    pageSize: 1
    tools: {sub: "1", add: "5"}
    faults:
      - {on: tools/list, skip: 1, always: true, error: {code: -32602, message: Invalid cursor}}
prompt: say hello
model:
  - say: hello
expect:
  should:
    requests:
      - {server: calc, method: tools/list, times: {max: 20}}
atMost: should
varies:
  - lines: "*"
    why: The agent may keep the first page, go on without the server, or stop with an error.
