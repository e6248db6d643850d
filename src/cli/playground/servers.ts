import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { fail, messageOf } from "../../base/error.ts";
import type { Setup } from "../../playground/messages.ts";
import { proxyTo } from "./proxy.ts";

export const MAX_PANES = 8;
const HOST = "127.0.0.1";
const PROBE_PATH = "/__rollroom/probe.js";

export interface PlaygroundOptions {
  readonly page: URL;
  readonly players: number;
  readonly port: number;
  readonly token: string | undefined;
}

const PANEL_PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Rollroom playground</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/panel.css">
<script type="module" src="/panel.js"></script>
<body></body>
</html>`;

/** The build puts the browser's files beside this one. */
const asset = (name: string): Promise<Buffer> => readFile(new URL(name, import.meta.url));

function send(response: ServerResponse, status: number, type: string, body: string | Buffer): void {
  const headers = { "Content-Type": `${type}; charset=utf-8`, "Cache-Control": "no-store" };
  response.writeHead(status, headers).end(body);
}

/** A foreign site can point its own name at loopback, and its requests then bear that name. */
const isLocal = ({ headers }: IncomingMessage): boolean =>
  /^(127\.0\.0\.1|localhost):\d+$/i.test(headers.host ?? "");

async function listen(
  port: number,
  handle: (request: IncomingMessage, response: ServerResponse) => unknown,
): Promise<{ server: Server; origin: string }> {
  const server = createServer((request, response) => {
    if (isLocal(request)) handle(request, response);
    else send(response, 403, "text/plain", `The playground answers only as ${HOST}.`);
  });
  await once(server.listen(port, HOST), "listening").catch((thrown) =>
    fail("bad_option", `Could not listen on ${HOST}:${port}: ${messageOf(thrown)}`),
  );
  return { server, origin: `http://${HOST}:${(server.address() as AddressInfo).port}` };
}

/**
 * Serves the panel, and the user's page through one proxy for each pane. Each has its own port, and
 * so its own storage and locks: to the SDK, the panes are separate browsers.
 */
export async function startPlayground(options: PlaygroundOptions): Promise<{ url: string }> {
  const { page, players, port, token } = options;
  const [script, style, probe] = await Promise.all(
    ["panel.js", "panel.css", "probe.js"].map(asset),
  );
  const paneUrls: string[] = [];
  const setup: Setup = { page: page.href, paneUrls, players, token };

  const panel = await listen(port, ({ url, headers }, response) => {
    // The probes talk to one origin only.
    if (`http://${headers.host}` !== panel.origin)
      response.writeHead(302, { Location: panel.origin }).end();
    else if (url === "/panel.js") send(response, 200, "text/javascript", script as Buffer);
    else if (url === "/panel.css") send(response, 200, "text/css", style as Buffer);
    else if (url === "/setup.json") send(response, 200, "application/json", JSON.stringify(setup));
    else send(response, 200, "text/html", PANEL_PAGE);
  });

  const proxy = proxyTo(page, `<script src="${PROBE_PATH}" data-panel="${panel.origin}"></script>`);
  while (paneUrls.length < MAX_PANES) {
    const { server, origin } = await listen(0, (request, response) => {
      if (request.url === PROBE_PATH) send(response, 200, "text/javascript", probe as Buffer);
      else proxy.request(request, response);
    });
    server.on("upgrade", (request, socket, head) => {
      if (isLocal(request)) proxy.upgrade(request, socket, head);
      else socket.destroy();
    });
    paneUrls.push(origin + page.pathname + page.search + page.hash);
  }
  return { url: panel.origin };
}
