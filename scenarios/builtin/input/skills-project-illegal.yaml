about: A skills.project with a character that is not allowed is refused before any traffic.
exactOnly: true
providers: [anthropic]
servers:
  calc:
    tools: {add: "5"}
prompt: say hello
input: {skills: {project: a/b}}
model:
  - say: Hello there.
expect:
  stop: error
  steps: 0
  requests: [{server: calc, method: "*", times: 0}]
