"""A loop on Anthropic's SDK and the mcp package: mcpconform run --agent examples/python/plain-loop.yaml"""

import asyncio
import json
import sys
from contextlib import suppress
from typing import Any

from anthropic import AsyncAnthropic, omit
from anthropic.lib.tools.mcp import UnsupportedMCPValueError, mcp_content
from anthropic.types import ToolUseBlock
from mcp.types import ContentBlock

from login import login
from run_input import Result, RunInput
from toolbox import Tool, toolbox

STOPS = {"max_tokens": "max_tokens", "model_context_window_exceeded": "max_tokens", "refusal": "refusal"}


def block(content: ContentBlock, is_error: bool) -> object:
    with suppress(UnsupportedMCPValueError):
        if content.type == "text" or not is_error:  # the API takes only text in an error
            return mcp_content(content)
    binary: Any = {"data": True, "resource": {"blob"}}
    return {"type": "text", "text": content.model_dump_json(exclude=binary, exclude_none=True)}


async def answer_call(call: ToolUseBlock, tools: dict[str, Tool]) -> dict[str, object]:
    reply = {"type": "tool_result", "tool_use_id": call.id}
    if call.name not in tools:
        return {**reply, "content": f"There is no tool {call.name}.", "is_error": True}
    result = await tools[call.name].call(call.input)
    content = [block(part, result.isError) for part in result.content if part.type != "text" or part.text.strip()]
    return {**reply, "content": content or json.dumps(result.structuredContent), "is_error": result.isError}


async def run(task: RunInput) -> Result:
    async with (
        AsyncAnthropic(base_url=task["endpoint"], api_key=task.get("apiKey")) as client,
        toolbox(task, login) as tools,
    ):
        messages: list[Any] = [{"role": "user", "content": task["prompt"]}]
        offered = [
            {"name": name, "description": tool.spec.description or "", "input_schema": tool.spec.inputSchema}
            for name, tool in tools.items()
        ]
        request: dict[str, Any] = {
            "model": task["model"],
            "max_tokens": 4096,
            "system": task.get("system", omit),
            "tools": offered or omit,
        }
        for _ in range(task.get("maxSteps", 20)):
            if task.get("stream"):
                async with client.messages.stream(messages=messages, **request) as stream:
                    message = await stream.get_final_message()
            else:
                message = await client.messages.create(messages=messages, **request)
            if message.stop_reason is None:
                return {"stop": "error", "error": "the model's answer broke off"}
            calls = [part for part in message.content if part.type == "tool_use"]
            if message.stop_reason in STOPS or not (calls or message.stop_reason == "pause_turn"):
                text = "".join(part.text for part in message.content if part.type == "text")
                return {"stop": STOPS.get(message.stop_reason, "end_turn"), "text": text}
            said = [part for part in message.content if part.type != "text" or part.text.strip()]
            messages.append({"role": "assistant", "content": said})
            if calls:
                messages.append(
                    {"role": "user", "content": await asyncio.gather(*(answer_call(call, tools) for call in calls))}
                )
    return {"stop": "max_steps"}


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
