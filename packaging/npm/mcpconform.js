#!/usr/bin/env node
// Runs the binary for this system. scripts/release puts each in bin/PLATFORM-ARCH.
import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { constants } from "node:os";
import { fileURLToPath } from "node:url";

const unable = 2; // the kit's own status for a job that it could not do
const system = `${process.platform}-${process.arch}`;
const windows = process.platform === "win32";

const systems = readdirSync(new URL("bin", import.meta.url));
if (!systems.includes(system)) {
  console.error(`mcpconform: this package has no binary for ${system}, only for ${systems.join(", ")}. Build one from source with Go.`);
  process.exit(unable);
}

for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  // On Windows the console tells the binary itself, and kill would end it before it has written its reports.
  process.on(signal, () => windows || child.kill(signal));
}

const binary = fileURLToPath(new URL(`bin/${system}/mcpconform${windows ? ".exe" : ""}`, import.meta.url));
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => {
  console.error(`mcpconform: ${error.message}`);
  process.exit(unable);
});
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
