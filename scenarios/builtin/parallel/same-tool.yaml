about: Calls to one tool with different arguments each run, and each gets its own result.
servers:
  city:
    tools: {weather: "rain in ${args.city}"}
prompt: weather in three cities
model:
  - calls:
      - {tool: city/weather, args: {city: Oslo}}
      - {tool: city/weather, args: {city: Lima}}
      - {tool: city/weather, args: {city: Pune}}
  - say: Rain everywhere.
