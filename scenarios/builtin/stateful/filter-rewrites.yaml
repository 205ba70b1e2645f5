about: The server's filters rewrite a call, the message that it sends to another agent, and the result. The model gets that agent's reply as rewritten.
advice: Give the model each result as the server returned it, and run the calls in the order of the steps.
servers:
  office:
    relay:
      daemons:
        lab:
          agents:
            echo: {turn: "${message}"}
    filters:
      - {on: call, match: first, replace: second}
      - {on: send, match: second, replace: third}
      - {on: result, match: third, replace: fourth}
prompt: try the echo
model:
  - call: {tool: office/send, args: {daemon: lab, agent: echo, text: first draft}}
  - call: {tool: office/wait, args: {daemon: lab, agent: echo}}
  - say: It came back changed.
expect:
  stop: end_turn
  told:
    - {step: 2, text: fourth draft}
