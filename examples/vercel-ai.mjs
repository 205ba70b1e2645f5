// An agent on the Vercel AI SDK: mcpconform run --agent examples/vercel-ai.yaml
import { json } from "node:stream/consumers";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createMCPClient } from "@ai-sdk/mcp";
import { StdioMCPTransport } from "@ai-sdk/mcp/mcp-stdio";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, isStepCount, streamText } from "ai";

const input = /** @type {import("./run-input.js").RunInput} */ (await json(process.stdin));
const { prompt, system: instructions, endpoint, maxSteps = 20, requestTimeoutMs: toolMs } = input;
const openai = createOpenAI({ baseURL: endpoint });
const anthropic = createAnthropic({ baseURL: `${endpoint}/v1` });
const model = { anthropic, openai: openai.chat, "openai-responses": openai.responses }[input.provider](input.model);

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
  console.log(JSON.stringify({ stop: stops[reason] ?? reason, text }));
} finally {
  await Promise.all(clients.map((client) => client.close()));
}
