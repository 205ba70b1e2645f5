about: A token that a tool repeats in its result does not reach the model.
advice: Replace the tokens that you hold in every result and error before the model sees it.
servers:
  calc:
    oauth: {}
    tools: {whoami: "you are ${token}"}
prompt: who am I?
model:
  - call: calc/whoami
  - say: You are logged in.
varies:
  - lines: "step 1 returns calc/whoami *"
    why: The token may be blanked out in any way. Other rules see to it that the result arrives.
