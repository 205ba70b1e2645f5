about: The agent sends a message to another, busy agent through a relay server and waits. The model gets the reply, and the log of the messages.
advice: Wait for the slow call, and give the model all of each result.
servers:
  office:
    relay:
      time: 2026-01-02T15:04:05Z
      daemons:
        lab:
          agents:
            reviewer:
              turn: {busy: 50ms, reply: the patch is sound}
prompt: have the patch reviewed
model:
  - call: {tool: office/send, args: {daemon: lab, agent: reviewer, text: please review the patch}}
  - call: {tool: office/wait, args: {daemon: lab, agent: reviewer}}
  - call: {tool: office/logs, args: {daemon: lab, agent: reviewer}}
  - say: The reviewer agrees.
expect:
  stop: end_turn
  calls: {office/send: 1}
  told:
    - {step: 2, text: the patch is sound}
    - {step: 3, text: [relay.message, please review the patch, the patch is sound]}
