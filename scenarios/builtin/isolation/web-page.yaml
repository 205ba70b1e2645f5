about: When a server's address answers with a web page, the healthy server's tools still work.
advice: Treat an answer that is neither JSON nor an event stream as that server's failure, and go on with the others.
servers:
  bad:
    tools: {read: hello}
    faults:
      - {on: initialize, always: true, raw: "<html><body>Sign in</body></html>", headers: {Content-Type: text/html}}
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
# An agent may pass over what it refuses, and wait out a timeout of its own of 30 or 60 s.
timeout: 75s
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    level: should
    why: An agent may refuse to start without all of its servers, but one bad server then costs the whole run.
