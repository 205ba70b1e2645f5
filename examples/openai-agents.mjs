// An agent on the OpenAI Agents SDK: mcpconform run --agent examples/openai-agents.yaml
import { json } from "node:stream/consumers";
import {
  Agent, MCPServerSSE, MCPServerStdio, MCPServerStreamableHttp, MaxTurnsExceededError, ModelRefusalError,
  OpenAIProvider, Runner, connectMcpServers, setTracingDisabled,
} from "@openai/agents";

const input = /** @type {import("./run-input.js").RunInput} */ (await json(process.stdin));
const { prompt, model, system: instructions, maxSteps: maxTurns = 20, requestTimeoutMs: timeout } = input;
if (input.provider === "anthropic") throw new Error("this SDK speaks OpenAI's APIs only");
setTracingDisabled(true); // traces would go to OpenAI
const runner = new Runner({
  modelProvider: new OpenAIProvider({ baseURL: input.endpoint, useResponses: input.provider === "openai-responses" }),
});

const servers = await connectMcpServers(input.mcp.map((server) => {
  if ("command" in server) return new MCPServerStdio({ ...server, timeout });
  const Server = server.transport === "sse" ? MCPServerSSE : MCPServerStreamableHttp;
  return new Server({ name: server.name, url: server.url, requestInit: { headers: server.headers }, timeout });
}));
try {
  const agent = new Agent({ name: "assistant", model, instructions, mcpServers: servers.active });
  const result = input.stream ? await runner.run(agent, prompt, { maxTurns, stream: true }) : await runner.run(agent, prompt, { maxTurns });
  if ("completed" in result) {
    for await (const text of result.toTextStream()) process.stderr.write(text);
    await result.completed;
  }
  console.log(JSON.stringify({ stop: "end_turn", text: result.finalOutput }));
} catch (error) {
  if (error instanceof MaxTurnsExceededError) console.log(JSON.stringify({ stop: "max_steps" }));
  else if (error instanceof ModelRefusalError) console.log(JSON.stringify({ stop: "refusal", text: error.refusal }));
  else throw error;
} finally {
  await servers.close();
}
