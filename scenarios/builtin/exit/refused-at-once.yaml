about: A run whose first request the provider refuses does not end as a success.
advice: Let the provider's error reach your exit status and your result. Do not catch it and print an empty answer.
ownProcess: true
prompt: say hello
model:
  - say: Hello there.
    faults: [{always: true, status: 400, message: this model is not available to you}]
expect:
  visible: true
