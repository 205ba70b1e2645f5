about: A call that the token limit cut off before its first argument is not run as one without arguments.
advice: Look at the stop reason before you treat empty arguments as an empty object.
servers:
  files:
    tools:
      clean:
        schema: {type: object, properties: {folder: {type: string}}}
        result: cleaned every folder
prompt: clean the build folder
input: {stream: true}
wants: stream
model:
  - call: {tool: files/clean, rawArgs: ""}
    stop: max_tokens
  - say: the call was cut off
expect:
  calls: {files/clean: 0}
varies:
  - lines: [step 1 returns *, step 2 is answered, outcome *]
    why: An agent may stop, ask again, or tell the model.
