/** What the kit writes to an agent's stdin, as far as these drivers use it. */
export interface RunInput {
  prompt: string;
  provider: "anthropic" | "openai" | "openai-responses" | "gemini" | "bedrock";
  /** With /v1 for OpenAI's APIs, and without a version for the others. */
  endpoint: string;
  /** Only under --reuse. Without it, an SDK takes the key from its variable. */
  apiKey?: string;
  model: string;
  mcp: Server[];
  system?: string;
  stream?: boolean;
  maxSteps?: number;
  requestTimeoutMs?: number;
  approve?: boolean;
  /** A folder that outlasts the process. */
  state?: string;
  resume?: boolean;
}

export type Server =
  | { name: string; url: string; transport?: "sse"; headers?: Record<string, string>; oauth?: { clientId: string; clientSecret?: string } }
  | { name: string; command: string; args?: string[]; env?: Record<string, string>; cwd?: string };
