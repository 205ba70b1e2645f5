// An agent on LangChain: mcpconform run --agent examples/langchain.yaml
import { createInterface } from "node:readline";
import { ChatAnthropic } from "@langchain/anthropic";
import { MCPAdapter } from "@langchain/mcp-adapters";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, modelCallLimitMiddleware } from "langchain";

/** @param {import("./run-input.js").RunInput} input */
async function run(input) {
  const { endpoint, apiKey, system: systemPrompt, maxSteps = 20, requestTimeoutMs: defaultToolTimeout } = input;
  const model = input.provider === "anthropic"
    ? new ChatAnthropic({ model: input.model, apiKey, anthropicApiUrl: endpoint })
    : new ChatOpenAI({ model: input.model, apiKey, configuration: { baseURL: endpoint }, useResponsesApi: input.provider === "openai-responses" });

  const servers = Object.fromEntries(input.mcp.map(({ name, ...server }) => [name, "command" in server ? { args: [], ...server } : server]));
  const adapter = input.mcp.length > 0 ? new MCPAdapter({ servers, defaultToolTimeout, onConnectionError: "ignore" }) : undefined;
  try {
    const limit = modelCallLimitMiddleware({ runLimit: maxSteps, exitBehavior: "error" });
    const agent = createAgent({ model, systemPrompt, tools: await adapter?.listTools(), middleware: [limit] });
    const state = { messages: [{ role: "user", content: input.prompt }] };
    // The graph counts each of its nodes as a step. Asking it for "messages" makes the model stream.
    const events = await agent.stream(state, { recursionLimit: 5 * (maxSteps + 1), streamMode: input.stream ? ["values", "messages"] : ["values"] });
    let last;
    for await (const [mode, value] of events) if (mode === "values") last = value.messages.at(-1);
    /** @type {{[key: string]: unknown, incomplete_details?: {reason: string}}} */
    const about = { ...last?.additional_kwargs, ...last?.response_metadata };
    const reason = about.refusal ? "refusal" : String(about.stop_reason ?? about.finish_reason ?? about.incomplete_details?.reason);
    const stop = /length|tokens|window/.test(reason) ? "max_tokens" : /refusal|filter/.test(reason) ? "refusal" : "end_turn";
    return { stop, text: last?.text };
  } catch (error) {
    if (!(error instanceof Error && error.name === "ModelCallLimitMiddlewareError")) throw error;
    return { stop: "max_steps" };
  } finally {
    await adapter?.close();
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const result = await run(JSON.parse(line)).catch((error) => ({ stop: "error", error: String(error) }));
  console.log(JSON.stringify(result));
  process.exitCode = result.stop === "error" ? 1 : 0;
}
