about: A reply repeats the id of the request with its type, be it the number 0 or a string of digits.
advice: Copy a request's id into the reply as raw JSON, and test whether it is present, not whether it is truthy.
servers:
  calc:
    tools:
      add:
        result: "5"
        before:
          - {request: ping, id: 0}
          - {request: ping, id: "77"}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
