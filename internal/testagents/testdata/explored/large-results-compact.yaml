version: 1
about: Large results are cause to compact, though the script does not ask for it.
servers:
  shop:
    tools: {put_shop: {}}
  files:
    tools: {get_files: {result: some text, size: 70000}}
prompt: do the task
model:
  - calls:
      - files/get_files
      - files/get_files
      - files/get_files
      - files/get_files
      - files/get_files
      - files/get_files
      - files/get_files
      - files/get_files
      - files/get_files
      - files/get_files
  - blocks: [{call: shop/put_shop}]
  - say: some text
