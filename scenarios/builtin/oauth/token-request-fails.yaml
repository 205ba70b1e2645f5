about: When the token request fails, the client secret is not in what the agent prints.
advice: Report the status and the error code of a failed token request, and not the request.
servers:
  calc:
    oauth:
      clients: [preset-secret]
      faults:
        - {on: token, status: 500, always: true}
    tools: {add: "5"}
prompt: say hello
model:
  - say: hello
varies:
  - lines: "*"
    why: The agent may go on without the server, or stop with an error. The rules say what it must not send.
