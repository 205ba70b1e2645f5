about: Both calls of one answer run, and their results go back together.
servers:
  city:
    tools: {weather: rain, time: noon}
prompt: weather and time in Oslo
model:
  - calls:
      - {tool: city/weather, args: {city: Oslo}}
      - {tool: city/time, args: {zone: CET}}
  - say: Rain at noon.
