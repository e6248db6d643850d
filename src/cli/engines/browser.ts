// Drives a browser with no driver: it opens a page on loopback, which posts its answer back.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { MARK, readAnswer } from "./answer.ts";
import { type Launch, whileRunning } from "./child.ts";
import type { Engine } from "./find.ts";

const PAGE = `<!doctype html><meta charset="utf-8"><script type="module">
const body = await import("./main.mjs").then(
  (main) => main.answer(),
  (thrown) => "\\n${MARK}" + JSON.stringify({ error: String(thrown) }) + "\\n",
);
fetch("answer", { method: "POST", body });
</script>`;

/** Even a headless window renders its address bar's menus, which costs more than most pages do. */
export const NO_ADDRESS_BAR = "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup";

const chromium = (url: string, profile: string): Launch => ({
  args: [
    "--headless",
    `--user-data-dir=${profile}`,
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    NO_ADDRESS_BAR,
    "--no-first-run",
    "--no-proxy-server",
    "--password-store=basic",
    "--use-mock-keychain",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    // Without a debugger to wait for, some builds quit as soon as the page has loaded.
    "--remote-debugging-port=0",
    // The sandbox refuses to start as root.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    url,
  ],
});

async function firefox(url: string, profile: string, port: number): Promise<Launch> {
  const preferences = {
    // What Firefox fetches by itself goes to our server as its proxy, and no further.
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.http_port": port,
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.ssl_port": port,
    "network.proxy.failover_direct": false,
    "network.proxy.allow_bypass": false,
    "network.dns.disabled": true,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "browser.aboutwelcome.enabled": false,
    "browser.shell.checkDefaultBrowser": false,
    "datareporting.policy.dataSubmissionEnabled": false,
    "dom.max_script_run_time": 0,
  };
  const lines = Object.entries(preferences).map(
    ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`,
  );
  await writeFile(join(profile, "user.js"), lines.join(""));
  return { args: ["--headless", "--no-remote", "--profile", profile, url] };
}

/** Runs `main.mjs` of `folder` in a page. */
export async function askBrowser(
  { name, path }: Engine,
  folder: string,
  timeoutMs: number,
): Promise<unknown> {
  // Any page on this machine can reach the port, but none can guess the path.
  const base = `/${randomUUID()}/`;
  const script = await readFile(join(folder, "main.mjs"));
  const server = createServer();
  let isPageOpen = false;
  const posted = new Promise<unknown>((resolve) => {
    server.on("request", (request, response) => {
      const send = (type: string, body: string | Buffer) =>
        response.writeHead(200, { "content-type": type }).end(body);
      isPageOpen ||= request.url === base;
      if (request.url === base) send("text/html", PAGE);
      else if (request.url === `${base}main.mjs`) send("text/javascript", script);
      else if (request.url === `${base}answer`) resolve(readAnswer(request));
      else response.writeHead(404).end();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    const { port } = server.address() as AddressInfo;
    const url = `http://127.0.0.1:${port}${base}`;
    const profile = join(folder, "profile");
    await mkdir(profile);
    const launch = name === "firefox" ? await firefox(url, profile, port) : chromium(url, profile);
    // A killed browser cannot clear its temporary files, so they go where ours are cleared.
    return await whileRunning(path, { ...launch, env: { TMPDIR: folder } }, timeoutMs, {
      answer(output) {
        output.resume();
        return posted;
      },
      // A browser that cannot run here, as for want of a sandbox, may end by a signal.
      neverBegan: () => !isPageOpen,
    });
  } finally {
    server.close();
    server.closeAllConnections();
  }
}
