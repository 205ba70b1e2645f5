// An agent on the OpenAI Agents SDK, with the SDK's own sessions and approvals:
// mcpconform run --agent examples/openai-agents.yaml
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import {
  Agent, MCPServerSSE, MCPServerStdio, MCPServerStreamableHttp, MaxTurnsExceededError, MemorySession, ModelRefusalError,
  OpenAIProvider, Runner, connectMcpServers, setTracingDisabled,
} from "@openai/agents";
import { authProviderFor, repeatingAfterLogin } from "./oauth.mjs";
import { User } from "./user.mjs";

const user = new User();
setTracingDisabled(true); // traces would go to OpenAI

/** @param {import("./run-input.js").RunInput} input */
async function converse(input) {
  const { model, system: instructions, maxSteps: maxTurns = 20, requestTimeoutMs: timeout } = input;
  if (input.provider !== "openai" && input.provider !== "openai-responses") {
    return user.report({ stop: "error", error: "this SDK speaks OpenAI's APIs only" });
  }
  const runner = new Runner({
    modelProvider: new OpenAIProvider({ apiKey: input.apiKey, baseURL: input.endpoint, useResponses: input.provider === "openai-responses" }),
  });

  const saved = input.state && `${input.state}/session.json`;
  const session = new MemorySession({ initialItems: saved && input.resume && existsSync(saved) ? JSON.parse(readFileSync(saved, "utf8")) : [] });

  const servers = await connectMcpServers(input.mcp.map((server) => {
    if ("command" in server) return new MCPServerStdio({ ...server, timeout });
    const Server = server.transport === "sse" ? MCPServerSSE : MCPServerStreamableHttp;
    const { name, url, headers } = server;
    const authProvider = headers?.Authorization ? undefined : authProviderFor(server);
    return repeatingAfterLogin(new Server({ name, url, requestInit: { headers }, authProvider, timeout }));
  }));
  const agent = new Agent({ name: "assistant", model, instructions, mcpServers: servers.active });
  if (input.approve) {
    // The SDK has no setting for the approval of a local server's tools, so each tool is marked as it is listed.
    const list = agent.getMcpTools.bind(agent);
    agent.getMcpTools = async (...args) => (await list(...args)).map((tool) => Object.assign(tool, { needsApproval: async () => true }));
  }

  /**
   * Runs the agent until it ends, or needs an approval.
   * @param {string | import("@openai/agents").RunState<any, any>} from
   * @param {AbortSignal} signal
   */
  async function run(from, signal) {
    if (!input.stream) return runner.run(agent, from, { maxTurns, session, signal });
    const result = await runner.run(agent, from, { maxTurns, session, signal, stream: true });
    for await (const text of result.toTextStream()) process.stderr.write(text);
    await result.completed;
    signal.throwIfAborted(); // an aborted stream ends quietly
    return result;
  }

  /**
   * @param {string} prompt
   * @param {AbortSignal} signal
   * @returns {Promise<{stop: string, text?: string, error?: string}>}
   */
  async function turn(prompt, signal) {
    try {
      let result = await run(prompt, signal);
      while (result.interruptions?.length) {
        const { state, interruptions } = result;
        await Promise.all(interruptions.map(async (call) => {
          if (await user.ask(call.name ?? "", JSON.parse(call.arguments || "{}"), signal)) state.approve(call);
          else state.reject(call);
        }));
        result = await run(state, signal);
      }
      return { stop: "end_turn", text: result.finalOutput };
    } catch (error) {
      if (signal.aborted) return { stop: "cancelled" };
      if (error instanceof MaxTurnsExceededError) return { stop: "max_steps" };
      if (error instanceof ModelRefusalError) return { stop: "refusal", text: error.refusal };
      return { stop: "error", error: String(error) };
    }
  }

  for await (const { prompt, signal } of user.prompts(input)) {
    const result = await turn(prompt, signal);
    if (saved) {
      writeFileSync(`${saved}.new`, JSON.stringify(await session.getItems()));
      renameSync(`${saved}.new`, saved);
    }
    if (input.apiKey) await servers.close(); // the next scenario may begin as soon as this one has its result
    user.report(result);
  }
  if (!input.apiKey) await servers.close();
}

for await (const input of user.inputs()) await converse(input);
