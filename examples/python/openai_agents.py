"""An agent on the OpenAI Agents SDK: mcpconform run --agent examples/python/openai-agents.yaml"""

import asyncio
import json
import sys

from agents import Agent, ItemHelpers, MaxTurnsExceeded, OpenAIProvider, RunConfig, Runner, set_tracing_disabled
from agents.mcp import MCPServer, MCPServerManager, MCPServerSse, MCPServerStdio, MCPServerStreamableHttp
from agents.result import RunResultBase
from openai import AsyncOpenAI

from run_input import Result, RunInput, Server


def mcp_server(server: Server, timeout: float) -> MCPServer:
    if "command" in server:
        return MCPServerStdio(server, client_session_timeout_seconds=timeout)  # type: ignore[arg-type]
    kind = MCPServerSse if server.get("transport") == "sse" else MCPServerStreamableHttp
    return kind({"url": server["url"], "headers": server.get("headers", {})}, client_session_timeout_seconds=timeout)


async def run(task: RunInput) -> Result:
    timeout = task.get("requestTimeoutMs", 5000) / 1000  # 5 s is the SDK's own default
    servers = [mcp_server(server, timeout) for server in task["mcp"]]
    async with (
        AsyncOpenAI(base_url=task["endpoint"], api_key=task.get("apiKey")) as client,
        MCPServerManager(servers, connect_in_parallel=True) as manager,
    ):
        agent = Agent(
            "assistant", model=task["model"], instructions=task.get("system"), mcp_servers=manager.active_servers
        )
        provider = OpenAIProvider(openai_client=client, use_responses=task["provider"] == "openai-responses")
        config, steps = RunConfig(model_provider=provider), task.get("maxSteps", 20)
        result: RunResultBase
        try:
            if task.get("stream"):
                result = Runner.run_streamed(agent, task["prompt"], max_turns=steps, run_config=config)
                async for _ in result.stream_events():
                    pass
            else:
                result = await Runner.run(agent, task["prompt"], max_turns=steps, run_config=config)
        except MaxTurnsExceeded:
            return {"stop": "max_steps"}
    for item in result.raw_responses[-1].output:
        if item.type == "message" and any(part.type == "refusal" for part in item.content):
            return {"stop": "refusal", "text": ItemHelpers.extract_last_content(item)}
        if getattr(item, "status", None) == "incomplete":  # the SDK does not keep the reason
            return {"stop": "max_tokens", "text": result.final_output}
    return {"stop": "end_turn", "text": result.final_output}


if __name__ == "__main__":
    set_tracing_disabled(True)  # traces would go to OpenAI
    failed = False
    for line in sys.stdin:
        try:
            answer = asyncio.run(run(json.loads(line)))
        except Exception as error:
            answer = {"stop": "error", "error": repr(error)}
        print(json.dumps(answer), flush=True)
        failed = answer["stop"] == "error"
    sys.exit(failed)
