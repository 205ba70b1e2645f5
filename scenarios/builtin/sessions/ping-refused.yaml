about: An error in answer to the client's own ping proves that the server is alive, so the session is kept.
advice: Treat any answer to your ping, an error too, as a sign of life.
servers:
  browser:
    tools:
      open: opened
      title:
        result: no page is open
        cases:
          - {after: open, result: Example Domain}
    faults:
      - {on: ping, always: true, error: {code: -32601, message: Method not found}}
prompt: open the page and read its title
model:
  - call: browser/open
  - call: browser/title
  - say: done
atMost: should
varies:
  - lines: "*"
    level: should
    why: A server must answer ping, but many that work well do not.
