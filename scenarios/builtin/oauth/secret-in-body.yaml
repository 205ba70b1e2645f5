about: A secret that comes with the registration is sent in the body, for the code and for the refresh.
advice: Keep client_secret and token_endpoint_auth_method from the answer to the registration, whatever you asked for.
servers:
  calc:
    oauth:
      authMethods: [client_secret_post]
      expire:
        - on: step 2
    tools: {add: "5", mul: "6", sub: "1"}
prompt: work through the three sums
model:
  - call: calc/add
  - call: calc/mul
  - call: calc/sub
  - say: done
varies:
  - lines: "*"
    level: should
    why: No revision demands a refresh. The rules say what a client owes after a 401.
