about: An image of a type that the provider refuses is not sent to it as an image.
advice: Send as images only the types that the provider accepts, such as PNG, JPEG, GIF and WebP. Replace others with a line about them.
servers:
  charts:
    tools:
      draw:
        result: sales by month
        content: [{image: image/svg+xml}]
prompt: draw the sales
model:
  - call: charts/draw
  - say: Drawn.
varies:
  - lines: step 1 returns *
    level: should
    why: An agent may refuse the whole result, though the model then loses its text.
