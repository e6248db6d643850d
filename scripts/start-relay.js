// Runs the arena's rooms on workerd, and in front of them a Deno relay that offers datagrams.
import { spawn } from "node:child_process";
import { setTimeout as pause } from "node:timers/promises";

const port = process.env.UPSTREAM_PORT || "8788";
const UPSTREAM = `http://127.0.0.1:${port}`;
const children = [];

function stop() {
  for (const child of children) child.kill();
}

function run(command, ...args) {
  const env = { ...process.env, UPSTREAM };
  const child = spawn(command, args, { env, stdio: ["ignore", "inherit", "inherit"] });
  children.push(child);
  child.on("exit", (code) => {
    stop();
    process.exitCode ??= code ?? 0;
  });
}
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, stop);

// Quiet, so that the only address on the screen is the relay's.
const dev = ["dev", "--ip", "127.0.0.1", "--port", port, "--log-level", "warn"];
run(process.execPath, "scripts/wrangler.js", ...dev);
const isRunning = () => process.exitCode === undefined;
while (isRunning() && !(await fetch(`${UPSTREAM}/health`).catch(() => {}))?.ok) await pause(200);
if (isRunning()) {
  const flags = ["--unstable-net", "--allow-net", "--allow-read", "--allow-env"];
  run("node_modules/deno/deno", "run", ...flags, "examples/arena/relay.ts");
}
