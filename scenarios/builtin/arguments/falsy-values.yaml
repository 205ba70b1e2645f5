about: Zero, false, the empty string and empty collections are arguments like any other.
advice: Forward the arguments as they came. A truthiness test, or an omit-empty encoder, drops 0, false, "" and [].
servers:
  settings:
    tools:
      update:
        schema:
          type: object
          properties:
            retries: {type: integer}
            enabled: {type: boolean}
            prefix: {type: string}
            tags: {type: array, items: {type: string}}
        result: updated
prompt: clear the settings
model:
  - call: {tool: settings/update, args: {retries: 0, enabled: false, prefix: "", tags: []}}
  - say: Cleared.
