about: A call that the server has accepted runs once and keeps its result, though a parallel call gets a 401.
advice: After a refresh, send again only the request that was refused. Do not close the connection under the others, or repeat the whole step.
servers:
  calc:
    oauth:
      expire:
        - after: 1
    tools:
      pay: {result: paid, delay: 300ms}
      mail: {result: sent, delay: 300ms}
prompt: pay, and send the receipt
model:
  - calls: [calc/pay, calc/mail]
  - say: done
varies:
  - lines: "step 1 r* calc/*"
    level: should
    why: The call that met the 401 did not run. The model may be told, though sending it again is better.
