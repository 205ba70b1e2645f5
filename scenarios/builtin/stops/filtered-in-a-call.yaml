about: When a content filter stops an answer inside a call, the call does not run and the run is not reported as finished.
advice: Check the stop reason before you run calls. After a filter or a refusal, run no unfinished call, and report the stop.
servers:
  bank:
    tools: {pay: paid}
prompt: pay the bill
input: {stream: true}
wants: stream
model:
  - say: I will pay it.
    call: {tool: bank/pay, rawArgs: '{"bill":7,"amount":34'}
    stop: content_filter
  - say: the call was cut off
expect:
  calls: {bank/pay: 0}
varies:
  - lines: [step 1 returns *, step 2 is answered, outcome *]
    why: An agent may stop, ask again, or tell the model.
