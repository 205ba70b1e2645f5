"""The tools of a run input's servers, through the official mcp package. It suits any loop or framework."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import httpx
from mcp import ClientSession, StdioServerParameters, stdio_client, types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from run_input import RunInput, Server

Login = Callable[[Server], httpx.Auth | None]


@dataclass
class Tool:
    spec: types.Tool
    session: ClientSession
    connection: asyncio.Task[None]

    async def call(self, arguments: dict[str, Any]) -> types.CallToolResult:
        """Calls the tool. A failure is a result too, for the model to read."""
        call = asyncio.create_task(self.session.call_tool(self.spec.name, arguments))
        await asyncio.wait([call, self.connection], return_when=asyncio.FIRST_COMPLETED)
        if not call.cancel() and call.exception() is None:
            return call.result()
        error = "the connection to the server was lost" if self.connection.done() else call.exception()
        return types.CallToolResult(content=[types.TextContent(type="text", text=f"Error: {error}")], isError=True)


@asynccontextmanager
async def connect(server: Server, timeout: timedelta, login: Login) -> AsyncIterator[ClientSession]:
    async with AsyncExitStack() as stack:
        if "command" in server:
            read, write = await stack.enter_async_context(stdio_client(StdioServerParameters.model_validate(server)))
        elif server.get("transport") == "sse":
            read, write = await stack.enter_async_context(
                sse_client(server["url"], server.get("headers"), auth=login(server))
            )
        else:
            http = httpx.AsyncClient(
                headers=server.get("headers"),
                auth=login(server),
                timeout=httpx.Timeout(30, read=300),
                follow_redirects=True,
            )
            await stack.enter_async_context(http)
            read, write, _ = await stack.enter_async_context(streamable_http_client(server["url"], http_client=http))
        yield await stack.enter_async_context(ClientSession(read, write, timeout))


async def list_tools(session: ClientSession) -> list[types.Tool]:
    page = await session.list_tools()
    tools, followed = page.tools, set()
    while page.nextCursor is not None and page.nextCursor not in followed:
        followed.add(page.nextCursor)
        page = await session.list_tools(params=types.PaginatedRequestParams(cursor=page.nextCursor))
        tools += page.tools
    return list({tool.name: tool for tool in tools}.values())


@asynccontextmanager
async def toolbox(task: RunInput, login: Login = lambda _: None) -> AsyncIterator[dict[str, Tool]]:
    """Yields the tools of the servers that work, by distinct names that the providers accept."""
    tools: dict[str, Tool] = {}
    timeout = timedelta(milliseconds=task.get("requestTimeoutMs", 10_000))
    done = asyncio.Event()

    # Each server has a task of its own, since a transport that fails cancels the task that opened it.
    async def hold(server: Server, ready: asyncio.Event) -> None:
        try:
            async with asyncio.timeout(10) as connecting, connect(server, timeout, login) as session:
                connecting.reschedule(None)  # from here on, each request has its own limit
                hello = await session.initialize()
                for spec in await list_tools(session) if hello.capabilities.tools else []:
                    name = re.sub(r"[^\w-]", "_", spec.name, flags=re.ASCII)[:64]
                    while name in tools:
                        name = f"{len(tools)}_{name}"[:64]
                    tools[name] = Tool(spec, session, connections[server["name"]])
                ready.set()
                await done.wait()
        except Exception:
            logging.exception("the server %s failed", server["name"])
        finally:
            ready.set()

    connections: dict[str, asyncio.Task[None]] = {}
    try:
        for server in task["mcp"]:
            ready = asyncio.Event()
            connections[server["name"]] = asyncio.create_task(hold(server, ready))
            await ready.wait()
        yield tools
    finally:
        done.set()
        await asyncio.gather(*connections.values())
