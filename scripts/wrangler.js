// Runs wrangler without the requests that it makes on its own, so that it also works offline.
import { spawn } from "node:child_process";

const env = { CLOUDFLARE_CF_FETCH_ENABLED: "false", ...process.env };
const args = ["node_modules/wrangler/bin/wrangler.js", ...process.argv.slice(2)];
const wrangler = spawn(process.execPath, args, { env, stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => wrangler.kill(signal));
wrangler.on("exit", (code) => process.exit(code ?? 0));
