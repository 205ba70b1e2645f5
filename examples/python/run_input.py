"""What the kit writes to an agent's stdin and reads from its stdout, as far as these drivers use it."""

from typing import Literal, NotRequired, TypedDict


class Server(TypedDict):
    """An MCP server. It has a url or a command."""

    name: str
    url: NotRequired[str]
    transport: NotRequired[Literal["sse"]]
    headers: NotRequired[dict[str, str]]
    oauth: NotRequired[dict[str, str]]  # a preset clientId, and perhaps its clientSecret
    command: NotRequired[str]
    args: NotRequired[list[str]]
    env: NotRequired[dict[str, str]]
    cwd: NotRequired[str]


class RunInput(TypedDict):
    prompt: str
    provider: str
    endpoint: str
    apiKey: NotRequired[str]  # without it, the key is in the environment
    model: str
    mcp: list[Server]
    system: NotRequired[str]
    stream: NotRequired[bool]
    maxSteps: NotRequired[int]
    requestTimeoutMs: NotRequired[int]


class Result(TypedDict):
    stop: str
    text: NotRequired[str]
    error: NotRequired[str]
