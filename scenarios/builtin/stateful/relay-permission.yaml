about: The model calls the wait tool twice with the same arguments, before and after it allows a permission. Both calls run, and get different answers.
advice: Run a repeated call again. The same arguments can have another answer once the server's state has changed.
servers:
  office:
    relay:
      daemons:
        lab:
          agents:
            builder:
              turn: {asks: run the migration, reply: the migration is done}
prompt: have the database migrated
model:
  - call: {tool: office/send, args: {daemon: lab, agent: builder, text: migrate the database}}
  - call: {tool: office/wait, args: {daemon: lab, agent: builder}}
  - call: {tool: office/allow_permission, args: {daemon: lab, agent: builder, id: p1}}
  - call: {tool: office/wait, args: {daemon: lab, agent: builder}}
  - say: It is migrated.
expect:
  stop: end_turn
  calls: {office/wait: 2}
  told:
    - {step: 2, text: run the migration}
    - {step: 4, text: the migration is done}
