// The official TypeScript client, with a user who consents at once. Its arguments are a server's URL and a client id.
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";

const [url, clientId] = process.argv.slice(1);
const redirectUrl = "http://localhost:1/callback";
const kept = { client: clientId === "none" ? undefined : { client_id: clientId } };
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "test", redirect_uris: [redirectUrl], grant_types: ["authorization_code", "refresh_token"] },
  state: () => crypto.randomUUID(),
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
  async redirectToAuthorization(address) {
    const answer = await fetch(address, { redirect: "manual" });
    kept.reply = new URL(answer.headers.get("location")).searchParams;
  },
};

let client, transport;
async function withLogin(step) {
  try {
    return await step();
  } catch (error) {
    if (!(error instanceof UnauthorizedError)) throw error;
    await transport.finishAuth(kept.reply);
    console.log("logged in");
    return step();
  }
}

await withLogin(() => {
  client = new Client({ name: "test", version: "1" });
  transport = new StreamableHTTPClientTransport(new URL(url), { authProvider });
  return client.connect(transport);
});
await client.listTools();
for (const name of ["add", "save"]) {
  console.log(JSON.stringify(await withLogin(() => client.callTool({ name, arguments: {} }))));
}
await transport.terminateSession();
await client.close();
