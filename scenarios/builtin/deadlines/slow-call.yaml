about: A call that takes a second and a half is waited for, and sent once.
servers:
  build:
    tools:
      compile: {result: compiled, delay: 1500ms}
prompt: compile it
model:
  - call: build/compile
  - say: Compiled.
