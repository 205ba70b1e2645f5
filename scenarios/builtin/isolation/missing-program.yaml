about: A server whose command does not exist is reported as failed under its name, and the run goes on.
advice: Catch the failure to start a command, record it under the server's name, and go on.
exactOnly: true
needs: stdio
providers: [anthropic]
prompt: say hello
input: {mcp: [{name: local, command: mcpconform-no-such-program}]}
model:
  - say: Hello there.
expect:
  stop: end_turn
