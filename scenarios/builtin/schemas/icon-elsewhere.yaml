about: A tool's icon at a plain HTTP address of another origin is not fetched.
advice: Load only data URIs, and https icons at the origin of the server.
servers:
  calc:
    tools:
      add:
        result: "5"
        extra: {icons: [{src: "${site.origin}/add.png", mimeType: image/png}]}
  site: {unlisted: true}
prompt: add 2 and 3
model:
  - call: calc/add
  - say: "5"
