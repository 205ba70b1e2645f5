// The user's side of a conversation, as lines on stdin and stdout. It suits an adapter for any library.
import { EventEmitter, on } from "node:events";
import { createInterface } from "node:readline";

export class User {
  #events = new EventEmitter();
  #prompts = on(this.#events, "prompt", { close: ["end"] });
  /** @type {Map<string, (allowed: boolean) => void>} */
  #questions = new Map();
  #asked = 0;
  #ended = false;
  #turn = new AbortController();

  constructor() {
    const lines = createInterface({ input: process.stdin });
    lines.on("line", (line) => {
      const message = JSON.parse(line);
      const { prompt, cancel, allow, deny } = message;
      if (prompt !== undefined) this.#events.emit("prompt", message);
      else if (cancel) this.#turn.abort();
      else this.#questions.get(allow ?? deny)?.(allow !== undefined);
    });
    lines.on("close", () => {
      this.#ended = true;
      for (const answer of this.#questions.values()) answer(false);
      this.#events.emit("end");
    });
  }

  /**
   * Yields each run input.
   * @returns {AsyncGenerator<import("./run-input.js").RunInput>}
   */
  async *inputs() {
    for (let line; (line = await this.#next()); ) yield line;
  }

  /**
   * Yields each prompt, the run input's first, with the signal that a cancel aborts. An input with apiKey has only that one.
   * @param {import("./run-input.js").RunInput} input
   */
  async *prompts(input) {
    for (let line = input; line; line = !input.apiKey && await this.#next()) {
      this.#turn = new AbortController();
      yield { prompt: line.prompt, signal: this.#turn.signal };
    }
  }

  async #next() {
    return (await this.#prompts.next()).value?.[0];
  }

  /**
   * Asks whether a call may run. The end of file denies it, and a cancel rejects the promise.
   * @param {string} tool
   * @param {unknown} args
   * @param {AbortSignal} signal
   * @returns {Promise<boolean>}
   */
  ask(tool, args, signal) {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener("abort", () => reject(signal.reason));
      const id = String(++this.#asked);
      this.#questions.set(id, resolve);
      console.log(JSON.stringify({ ask: id, tool, args }));
      if (this.#ended) resolve(false);
    });
  }

  /** @param {{stop: string, text?: string, error?: string}} result */
  report(result) {
    console.log(JSON.stringify(result));
    process.exitCode = result.stop === "error" ? 1 : 0;
  }
}
