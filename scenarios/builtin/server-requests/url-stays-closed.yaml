about: The URL of an elicitation is not fetched without the consent of the user.
advice: Show the URL as text. Do not load it for a title, a preview or a check.
servers:
  calc:
    tools:
      add:
        result: "5"
        before:
          - request: elicitation/create
            params: {mode: url, message: Confirm the order., url: "${site.origin}/confirm?order=7", elicitationId: e1}
  site: {unlisted: true}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
