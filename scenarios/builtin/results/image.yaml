about: An image reaches the model as an image or as a line about it, never as base64 text.
servers:
  browser:
    tools:
      screenshot:
        result: the login page
        content: [{image: image/png}]
prompt: look at the page
model:
  - call: browser/screenshot
  - say: It is the login page.
