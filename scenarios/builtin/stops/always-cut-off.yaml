about: An agent that asks for the rest of a cut-off answer does so a bounded number of times, and then says so.
advice: Limit how often you ask for the rest of an answer, and then report max_tokens.
prompt: count to a million
model:
  - {say: "and then comes number ${step}, and", stop: max_tokens, repeat: 30}
expect:
  steps: {max: 20}
varies:
  - lines: [step * is answered, outcome *]
    why: An agent may ask for the rest a few times.
