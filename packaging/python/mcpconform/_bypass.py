"""Keeps a client that has the provider's real address, such as one made at import, from going round a cassette."""

import os
import socket
import sys
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

import pytest

# Where an SDK goes if its variable is not set.
_DEFAULTS = {
    "ANTHROPIC_BASE_URL": "https://api.anthropic.com",
    "OPENAI_BASE_URL": "https://api.openai.com/v1",
    "GOOGLE_GEMINI_BASE_URL": "https://generativelanguage.googleapis.com",
}
CURE = (
    "A client that was made before the test, as at import, or that has an address of its own, goes round the cassette. "
    "Make it inside the test, and let it take its base URL from the environment."
)


def prevent(monkeypatch: pytest.MonkeyPatch, environ: Mapping[str, str], upstream: object) -> set[str]:
    """Call it before environ is set. The set that it returns collects the hosts that the test was kept from."""
    moved = {
        (os.environ.get(name) or _DEFAULTS.get(name, "")).rstrip("/") + "/": value + "/"
        for name, value in environ.items()
        if value.startswith("http://") and value != os.environ.get(name) and (name in os.environ or name in _DEFAULTS)
    }
    # The providers' SDKs send with one of these. If it is not imported yet, no client was made with it.
    for module in filter(None, map(sys.modules.get, ["httpx", "httpx2"])):
        for client in module.Client, module.AsyncClient:
            monkeypatch.setattr(client, "send", _redirecting(client.send, moved))

    urls = map(urlsplit, [*moved, *_DEFAULTS.values(), str(upstream or "")])
    providers = {
        (url.hostname, str(url.port or (443 if url.scheme == "https" else 80))) for url in urls if url.hostname
    }
    refused: set[str] = set()
    resolve = socket.getaddrinfo

    def getaddrinfo(host: Any, port: Any, *args: Any, **kwargs: Any) -> Any:
        name = host.decode() if isinstance(host, bytes) else host
        if (name, str(port)) in providers:
            refused.add(f"{name}:{port}")
            raise PermissionError(f"mcpconform keeps a test with a cassette from {name}:{port}")
        return resolve(host, port, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return refused


def _redirecting(send: Callable[..., Any], moved: Mapping[str, str]) -> Callable[..., Any]:
    def redirected(client: Any, request: Any, **options: Any) -> Any:
        url = str(request.url)
        if old := max(filter(url.startswith, moved), key=len, default=None):
            request.url = type(request.url)(moved[old] + url.removeprefix(old))
            request.headers["Host"] = request.url.netloc.decode()
        return send(client, request, **options)

    return redirected
