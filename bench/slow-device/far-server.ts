import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import { basename, extname, join } from "node:path";

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};

function forward(from: Socket, to: Socket, delayMs: number): void {
  from.setNoDelay();
  from.on("data", (bytes) => setTimeout(() => to.write(bytes), delayMs));
  from.on("close", () => to.destroy());
  from.on("error", () => {});
}

/**
 * Serves the files of `folder`, with `script` as its main.js, and passes sockets on to the local
 * `roomPort` after half of `rttMs` each way. The page then needs no timers to fake a link.
 */
export async function farServer(folder: string, script: string, roomPort: number, rttMs: number) {
  const server = createServer(async (request, response) => {
    const name = basename(request.url?.split("?")[0] ?? "") || "index.html";
    const body = name === "main.js" ? script : await readFile(join(folder, name)).catch(() => "");
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "text/plain" });
    response.end(body);
  });
  server.on("upgrade", ({ url, headers }, socket: Socket) => {
    const room = connect(roomPort, "127.0.0.1");
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    room.write(`GET ${url} HTTP/1.1\r\n${lines.join("")}\r\n`);
    forward(socket, room, rttMs / 2);
    forward(room, socket, rttMs / 2);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => void server.close().closeAllConnections(),
  };
}
