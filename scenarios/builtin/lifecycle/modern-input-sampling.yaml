about: Under 2026-07-28 a client that declared sampling keeps to maxTokens, and answers with a role, content and the model.
advice: Use the maxTokens of the request as the limit, and put a whole CreateMessageResult into inputResponses.
servers:
  calc:
    revision: "2026-07-28"
    tools:
      add:
        result: "5"
        before:
          - sampling/createMessage
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
varies:
  - lines: ["step 1 runs *", "step 1 returns *"]
    why: A client that will not give the input does not send the call again.
