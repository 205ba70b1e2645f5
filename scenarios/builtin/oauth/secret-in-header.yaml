about: A preset secret is sent by HTTP Basic, to a server that takes it in no other way.
advice: Choose the way to authenticate from token_endpoint_auth_methods_supported.
servers:
  calc:
    oauth:
      clients: [preset-secret]
      authMethods: [client_secret_basic]
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: "*"
    level: should
    why: Support for a preset client is a should.
