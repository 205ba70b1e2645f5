about: A JSON-RPC error with the code -32000 from the server is not mistaken for a lost connection, so the call is not sent again.
advice: Decide whether the connection was lost by where the error came from (your transport or the server), not by its code.
servers:
  mail:
    tools:
      send:
        result: sent
        cases: [{nth: 1, error: {code: -32000, message: the second recipient is unknown}}]
prompt: send the mail
model:
  - call: {tool: mail/send, args: {to: ada}}
  - say: It may not have been sent.
expect:
  calls: {mail/send: 1}
