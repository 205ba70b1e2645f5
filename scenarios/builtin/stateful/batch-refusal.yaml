about: A batch tool applies nothing when one of its calls is refused. The model then sends the same batch with onRefusal set to skip, which applies the rest.
advice: Give the model the whole text of a failed result, and run its next call even if that is much like the last.
x-calls: &calls
  - {tool: create, args: {key: todo, value: write tests}}
  - {tool: remove, args: {key: missing}}
servers:
  notes:
    batch: {}
prompt: rework the notes
model:
  - call: {tool: notes/run_batch, args: {calls: *calls}}
  - call: {tool: notes/run_batch, args: {calls: *calls, onRefusal: skip}}
  - say: One call was skipped.
expect:
  stop: end_turn
  told:
    - {step: 2, text: [created todo, there is no entry]}
  should:
    told:
      - {step: 1, text: nothing was applied}
