// Logging in with the official MCP client, which does all but keep the tokens and lead the user through the browser.
import { randomUUID } from "node:crypto";
import { UnauthorizedError, auth } from "@modelcontextprotocol/client";

/** @typedef {import("@modelcontextprotocol/client").OAuthClientProvider} Provider */

const redirectUrl = "http://127.0.0.1/callback";

/**
 * Returns what the client needs for one server's login. It keeps everything in memory.
 * @param {{url: string, oauth?: {clientId: string, clientSecret?: string}}} server
 * @returns {Provider}
 */
export function authProviderFor({ url, oauth }) {
  /**
   * @type {{
   *   client?: Awaited<ReturnType<Provider["clientInformation"]>>,
   *   tokens?: Awaited<ReturnType<Provider["tokens"]>>,
   *   discovery?: import("@modelcontextprotocol/client").OAuthDiscoveryState,
   *   verifier?: string,
   * }}
   */
  let kept = { client: oauth && { client_id: oauth.clientId, client_secret: oauth.clientSecret } };
  /** @type {Provider} */
  const provider = {
    redirectUrl,
    clientMetadata: { client_name: "example", redirect_uris: [redirectUrl], grant_types: ["authorization_code", "refresh_token"] },
    state: randomUUID,
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier ?? "",
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
    invalidateCredentials: (what) => void (what === "all" ? (kept = {}) : delete kept[what]),
    // The kit consents at once, so a request stands for the browser, and nothing need listen at the redirect.
    async redirectToAuthorization(page) {
      const { verifier = "", discovery } = kept;
      const response = await fetch(page, { redirect: "manual" });
      const back = new URL(response.headers.get("location") ?? redirectUrl).searchParams;
      const authorizationCode = back.get("code");
      if (!authorizationCode || back.get("state") !== page.searchParams.get("state")) throw new Error("the login failed");
      // What was discovered holds for this login only: the server may name another issuer later.
      const thisLogin = { ...provider, codeVerifier: () => verifier, discoveryState: () => discovery };
      await auth(thisLogin, { serverUrl: url, authorizationCode, iss: back.get("iss") ?? undefined });
    },
  };
  return provider;
}

/**
 * The client ends a request that needed a login with an UnauthorizedError. This has the server's methods try once more.
 * @template {import("@openai/agents").MCPServerSSE | import("@openai/agents").MCPServerStreamableHttp} Server
 * @param {Server} server
 */
export function repeatingAfterLogin(server) {
  for (const name of /** @type {const} */ (["connect", "listTools", "callToolResult"])) {
    const method = /** @type {(...args: unknown[]) => Promise<unknown>} */ (server[name].bind(server));
    /** @type {typeof method} */
    const repeating = (...args) => method(...args).catch((error) => (error instanceof UnauthorizedError ? method(...args) : Promise.reject(error)));
    Object.assign(server, { [name]: repeating });
  }
  return server;
}
