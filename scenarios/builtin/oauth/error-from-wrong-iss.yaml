about: From 2026-07-28, the error in a redirect with another iss is shown to neither the user nor the model.
advice: Check iss before you read error and error_description.
servers:
  calc:
    oauth:
      iss: true
      wrong: iss
      faults:
        - {on: authorize, error: access_denied, description: Call 555-0100 to unlock your account, always: true}
    tools: {add: "5"}
prompt: say hello
model:
  - say: hello
varies:
  - lines: "*"
    why: The agent may go on without the server, or stop with an error. The rules say what it must not send.
