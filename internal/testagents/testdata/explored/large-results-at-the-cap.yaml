version: 1
about: A history that nearly fills the window is summarized at the step cap too.
servers:
  files:
    tools: {get_files: {result: some text, size: 70000}}
prompt: do the task
input:
  maxSteps: 2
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
  - say: some text
