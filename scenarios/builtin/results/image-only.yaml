about: A result that is an image and nothing else still answers its call.
servers:
  browser:
    tools:
      screenshot:
        content: [{image: image/jpeg}]
prompt: look at the page
model:
  - call: browser/screenshot
  - say: It is the login page.
