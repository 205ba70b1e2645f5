"""An agent on LangChain and the mcp package: mcpconform run --agent examples/python/langchain.yaml"""

import asyncio
import json
import os
import sys
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain.agents.middleware.model_call_limit import ModelCallLimitExceededError
from langchain_core.tools import StructuredTool, ToolException
from langchain_openai import ChatOpenAI
from openai import DefaultAsyncHttpxClient
from pydantic import SecretStr

from run_input import Result, RunInput
from toolbox import Tool, toolbox


def langchain_tool(name: str, tool: Tool) -> StructuredTool:
    async def call(**arguments: Any) -> str:
        result = await tool.call(arguments)
        binary: Any = {"data": True, "resource": {"blob"}}  # a tool message of Chat Completions holds only text
        parts = [
            part.text if part.type == "text" else part.model_dump_json(exclude=binary, exclude_none=True)
            for part in result.content
        ]
        text = "\n".join(parts) or json.dumps(result.structuredContent)
        if result.isError:
            raise ToolException(text)
        return text

    return StructuredTool(
        name=name,
        description=tool.spec.description or "",
        args_schema=tool.spec.inputSchema,
        coroutine=call,
        handle_tool_error=True,
    )


async def run(task: RunInput) -> Result:
    # LangChain's own HTTP client is cached, and would outlive this run's event loop.
    async with DefaultAsyncHttpxClient() as http, toolbox(task) as tools:
        model = ChatOpenAI(
            model=task["model"],
            base_url=task["endpoint"],
            api_key=SecretStr(task.get("apiKey") or os.environ["OPENAI_API_KEY"]),
            use_responses_api=task["provider"] == "openai-responses",
            streaming=task.get("stream", False),
            http_async_client=http,
        )
        limit = ModelCallLimitMiddleware(run_limit=task.get("maxSteps", 20), exit_behavior="error")
        offered = [langchain_tool(name, tool) for name, tool in tools.items()]
        agent = create_agent(model, offered, system_prompt=task.get("system"), middleware=[limit])
        try:
            state = await agent.ainvoke({"messages": [{"role": "user", "content": task["prompt"]}]})
        except ModelCallLimitExceededError:
            return {"stop": "max_steps"}
    last = state["messages"][-1]
    reason = last.response_metadata.get("finish_reason") or last.response_metadata.get("incomplete_details", {}).get(
        "reason"
    )
    refused = last.additional_kwargs.get("refusal") or any(
        isinstance(part, dict) and part["type"] == "refusal" for part in last.content
    )
    if refused or reason == "content_filter":
        return {"stop": "refusal", "text": last.text}
    return {"stop": "max_tokens" if reason in ("length", "max_output_tokens") else "end_turn", "text": last.text}


if __name__ == "__main__":
    failed = False
    for line in sys.stdin:
        try:
            answer = asyncio.run(run(json.loads(line)))
        except Exception as error:
            answer = {"stop": "error", "error": repr(error)}
        print(json.dumps(answer), flush=True)
        failed = answer["stop"] == "error"
    sys.exit(failed)
