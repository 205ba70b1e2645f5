// Tours each server that stdin describes with a client of the TypeScript SDK, and prints what it saw.
// Usage: node tour.mjs NODE_MODULES sdk|client
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";

/** @typedef {{url?: string, transport?: string, command?: string, args?: string[]}} Descriptor */

const [modules, packageName] = process.argv.slice(2);
const load = createRequire(resolve(modules, "..", "index.js"));
const firstMajor = packageName === "sdk";
const entries = firstMajor
  ? ["/client/index.js", "/client/streamableHttp.js", "/client/sse.js", "/client/stdio.js", "/types.js"]
  : ["", "/stdio"];
const sdk = Object.assign({}, ...entries.map((entry) => load(`@modelcontextprotocol/${packageName}${entry}`)));

/** @param {Descriptor} server */
function transportTo({ url, transport, command, args }) {
  if (url === undefined) return new sdk.StdioClientTransport({ command, args });
  return transport === "sse" ? new sdk.SSEClientTransport(new URL(url)) : new sdk.StreamableHTTPClientTransport(new URL(url));
}

/** @param {(value?: unknown) => void} onToolsChanged */
function newClient(onToolsChanged) {
  const client = new sdk.Client(
    { name: "test", version: "1" },
    {
      capabilities: { roots: {}, sampling: {}, elicitation: {} },
      versionNegotiation: { mode: "auto" },
      listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: onToolsChanged } },
    },
  );
  for (const [method, schema, result] of [
    ["roots/list", sdk.ListRootsRequestSchema, { roots: [] }],
    ["sampling/createMessage", sdk.CreateMessageRequestSchema, { role: "assistant", model: "m", content: { type: "text", text: "hello" } }],
    ["elicitation/create", sdk.ElicitRequestSchema, { action: "decline" }],
  ]) {
    client.setRequestHandler(firstMajor ? schema : method, () => result);
  }
  return client;
}

/** @param {Descriptor} server */
async function tour(server) {
  /** @type {(value?: unknown) => void} */
  let onToolsChanged = () => {};
  const toolsChanged = new Promise((resolve) => (onToolsChanged = resolve));
  const client = newClient(onToolsChanged);
  await client.connect(transportTo(server));

  const options = { onprogress() {} };
  /** @type {(name: string, args?: object) => Promise<{content: {type: string, text?: string}[], isError?: boolean}>} */
  const call = (name, args = {}) => client.callTool({ name, arguments: args }, ...(firstMajor ? [undefined, options] : [options]));
  /** @type {(name: string, args?: object) => Promise<string | undefined>} */
  const text = async (name, args) => (await call(name, args)).content[0].text;

  /** @type {{name: string}[]} */
  const tools = [];
  let cursor;
  do {
    /** @type {{tools: {name: string}[], nextCursor?: string}} */
    const page = await client.listTools(cursor === undefined ? undefined : { cursor });
    tools.push(...page.tools);
    cursor = page.nextCursor;
  } while (cursor !== undefined);

  const completion = { ref: { type: "ref/prompt", name: "greet" }, argument: { name: "name", value: "A" } };
  const saw = {
    instructions: client.getInstructions(),
    tools: tools.map((tool) => tool.name).join(", "),
    add: await text("add", { a: 2, b: "drei ü" }),
    media: (await call("media")).content.map((block) => block.type).join(", "),
    weather: await text("weather"),
    fails: (await call("fails")).isError,
    throws: await call("throws").catch((error) => error.code),
    curious: await text("curious"),
    resumes: await text("resumes"),
    secret: await call("unlock").then(() => toolsChanged).then(() => text("secret")),
    prompts: (await client.listPrompts()).prompts[0].name,
    prompt: (await client.getPrompt({ name: "greet", arguments: { name: "Ada" } })).messages[0].content.text,
    completions: (await client.complete(completion)).completion.values.join(", "),
    resources: (await client.listResources()).resources[0].uri,
    templates: (await client.listResourceTemplates()).resourceTemplates[0].uriTemplate,
    read: (await client.readResource({ uri: "users://7" })).contents[0].text,
  };
  await client.close();
  return saw;
}

/** @type {Descriptor[]} */
const servers = JSON.parse(readFileSync(0, "utf8"));
// A failed tour shows as a difference in its first field.
const tours = await Promise.all(servers.map((server) => tour(server).catch((error) => ({ instructions: String(error.stack) }))));
process.stdout.write(JSON.stringify(tours), () => process.exit(0));
