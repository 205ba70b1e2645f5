about: A failure that holds an image becomes a result that the provider accepts.
advice: Put only text in an error result. Replace its image with a line about it.
servers:
  browser:
    tools:
      click:
        result: the button is covered
        content: [{image: image/png}]
        isError: true
prompt: click the button
model:
  - call: browser/click
  - say: The button is covered.
