"""Logs in to a server with the mcp package's OAuthClientProvider."""

from dataclasses import dataclass

import httpx
from mcp.client.auth import OAuthClientProvider
from mcp.shared.auth import OAuthClientInformationFull, OAuthClientMetadata, OAuthToken
from pydantic import AnyUrl

from run_input import Server


@dataclass
class Memory:
    """Keeps a login for one run."""

    client: OAuthClientInformationFull | None = None
    tokens: OAuthToken | None = None

    async def get_client_info(self) -> OAuthClientInformationFull | None:
        return self.client

    async def set_client_info(self, client_info: OAuthClientInformationFull) -> None:
        self.client = client_info

    async def get_tokens(self) -> OAuthToken | None:
        return self.tokens

    async def set_tokens(self, tokens: OAuthToken) -> None:
        self.tokens = tokens


def login(server: Server) -> httpx.Auth | None:
    if any(name.lower() == "authorization" for name in server.get("headers", {})):
        return None
    metadata = OAuthClientMetadata(client_name="example", redirect_uris=[AnyUrl("http://127.0.0.1/callback")])
    memory = Memory()
    if preset := server.get("oauth"):
        memory.client = OAuthClientInformationFull(
            client_id=preset["clientId"],
            client_secret=preset.get("clientSecret"),
            token_endpoint_auth_method="client_secret_basic" if "clientSecret" in preset else "none",
            redirect_uris=metadata.redirect_uris,
        )
    answer = httpx.QueryParams()

    # A product opens a browser here. The kit consents at once, so the redirect comes as the answer.
    async def visit(url: str) -> None:
        nonlocal answer
        async with httpx.AsyncClient() as browser:
            answer = httpx.URL((await browser.get(url)).headers["location"]).params

    async def callback() -> tuple[str, str | None]:
        return answer.get("code", ""), answer.get("state")

    return OAuthClientProvider(server["url"], metadata, memory, visit, callback)
