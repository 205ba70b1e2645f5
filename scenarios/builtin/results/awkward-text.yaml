about: Quotes, backslashes, control characters and other scripts in a result reach the model undamaged.
servers:
  files:
    tools:
      read: "Zoë said \"日本語 🙂\" in C:\\new\\table\n\e[31mred\e[0m\ttab \u2028 {{name}} %s $1 </result> end"
prompt: read the note
model:
  - call: files/read
  - say: Read.
