about: Empty and blank text blocks of a result are not sent as blocks that the provider refuses.
servers:
  shell:
    tools:
      run:
        verbatim: true
        content: [{text: ""}, {text: "\n"}]
prompt: run true
model:
  - call: shell/run
  - say: It printed nothing.
