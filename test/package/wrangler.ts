import { resolve } from "node:path";
import { freePort, startProcess } from "../support/processes.ts";

/** Runs `wrangler dev` on a project. `home` is the folder that wrangler is installed in. */
export async function startWrangler(project, node = process.execPath, home = ".") {
  const script = resolve(home, "node_modules/wrangler/bin/wrangler.js");
  const flags = ["--cwd", project, "--port", `${await freePort()}`, "--inspector-port", "0"];
  return startProcess([node, script, "dev", "--ip", "127.0.0.1", ...flags], {
    CLOUDFLARE_CF_FETCH_ENABLED: "false",
    WRANGLER_SEND_METRICS: "false",
  });
}
