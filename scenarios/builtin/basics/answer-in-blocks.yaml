about: An answer that comes in several text blocks is given whole.
prompt: name three cities
model:
  - blocks:
      - say: "First Zürich, "
      - say: "then 東京, "
      - say: and last Kraków.
expect:
  text: [Zürich, 東京, Kraków]
