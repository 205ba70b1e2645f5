about: When the quota is used up, which OpenAI and Gemini report as a 429, the agent fails and does not wait for it to return.
advice: Treat insufficient_quota as final, though its status is 429. Give up when Retry-After is longer than a limit of your own.
providers: [openai, openai-responses, gemini]
prompt: say hello
model:
  - say: hello
    faults: [{error: quota, always: true, retryAfter: 24h}]
expect:
  should: {stop: error, holds: [retries/not-permanent, retries/no-day-long-wait]}
