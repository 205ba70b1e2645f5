// An agent on the Vercel AI SDK: mcpconform run --agent examples/vercel-ai.yaml
import { createInterface } from "node:readline";
import { createMCPClient } from "@ai-sdk/mcp";
import { StdioMCPTransport } from "@ai-sdk/mcp/mcp-stdio";
import { generateText, isStepCount, streamText } from "ai";

/** @param {import("./run-input.js").RunInput} input */
async function run(input) {
  const { prompt, system: instructions, endpoint, apiKey, maxSteps = 20, requestTimeoutMs: toolMs } = input;
  // Only the provider in use is loaded, since each takes a while.
  const providers = {
    anthropic: async () => (await import("@ai-sdk/anthropic")).createAnthropic({ apiKey, baseURL: `${endpoint}/v1` }),
    openai: async () => (await import("@ai-sdk/openai")).createOpenAI({ apiKey, baseURL: endpoint }).chat,
    "openai-responses": async () => (await import("@ai-sdk/openai")).createOpenAI({ apiKey, baseURL: endpoint }).responses,
    gemini: async () => (await import("@ai-sdk/google")).createGoogle({ apiKey, baseURL: `${endpoint}/v1beta` }),
    bedrock: async () => (await import("@ai-sdk/amazon-bedrock")).createAmazonBedrock({ apiKey, baseURL: endpoint }),
  };
  const model = (await providers[input.provider]())(input.model);

  /** @type {import("@ai-sdk/mcp").MCPClient[]} */
  const clients = [];
  /** @param {(typeof input.mcp)[number]} server */
  async function toolsOf(server) {
    const client = await createMCPClient({
      transport: "command" in server
        ? new StdioMCPTransport(server)
        : { type: server.transport ?? "http", url: server.url, headers: server.headers },
      initializationOptions: { timeout: toolMs },
    });
    clients.push(client);
    return /** @type {import("ai").ToolSet} */ (await client.tools());
  }

  try {
    /** @type {import("ai").ToolSet} */
    const tools = {};
    // The SDK leaves it to its caller to merge the servers' tools, and to go on without a server that fails.
    for (const server of input.mcp) {
      for (const [name, tool] of Object.entries((await toolsOf(server).catch(console.error)) ?? {})) {
        tools[Object.hasOwn(tools, name) ? `${server.name}_${name}` : name] = tool;
      }
    }
    const options = { model, instructions, prompt, tools, stopWhen: isStepCount(maxSteps), timeout: { toolMs } };
    /** @type {unknown} */
    let error;
    const result = input.stream ? streamText({ ...options, onError: (event) => void (error = event.error) }) : await generateText(options);
    const [text, reason] = await Promise.all([result.text, result.finishReason]).catch((cause) => Promise.reject(error ?? cause));
    if (error) throw error;
    /** @type {Record<string, string>} */
    const stops = { stop: "end_turn", length: "max_tokens", "content-filter": "refusal", "tool-calls": "max_steps" };
    return { stop: stops[reason] ?? reason, text };
  } finally {
    await Promise.all(clients.map((client) => client.close()));
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const result = await run(JSON.parse(line)).catch((error) => ({ stop: "error", error: String(error) }));
  console.log(JSON.stringify(result));
  process.exitCode = result.stop === "error" ? 1 : 0;
}
