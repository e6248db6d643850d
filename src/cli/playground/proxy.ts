import * as http from "node:http";
import * as https from "node:https";
import { type Duplex, pipeline } from "node:stream";
import { buffer } from "node:stream/consumers";

export interface PageProxy {
  request(request: http.IncomingMessage, response: http.ServerResponse): void;
  upgrade(request: http.IncomingMessage, socket: Duplex, head: Buffer): void;
}

/** They would keep the page out of a frame, or the injected script out of the page. */
const DROPPED_HEADERS = ["x-frame-options", "content-security-policy"];

/** After the doctype, which must come first, and before every script of the page's. */
function inject(html: Buffer, tag: string): Buffer {
  // Latin-1 keeps each byte as it is, whatever the page's encoding.
  const text = html.toString("latin1");
  const at = /<head\b[^>]*>/i.exec(text) ?? /^(\xef\xbb\xbf)?(\s*<!doctype[^>]*>)?/i.exec(text);
  const end = (at?.index ?? 0) + (at?.[0].length ?? 0);
  return Buffer.from(text.slice(0, end) + tag + text.slice(end), "latin1");
}

/** Passes requests and sockets on to `target`'s origin, and puts `tag` into each page. */
export function proxyTo(target: URL, tag: string): PageProxy {
  const ownOrigin = ({ headers }: http.IncomingMessage): string => `http://${headers.host}`;

  function forward(request: http.IncomingMessage): http.ClientRequest {
    const headers = { ...request.headers, host: target.host };
    // Only the pane's own requests pass for the page's. Any other origin is the server's to judge.
    if (headers.origin === ownOrigin(request)) headers.origin = target.origin;
    // A page must come whole and uncompressed, to get its script.
    if (headers.accept?.includes("text/html")) {
      for (const name of ["accept-encoding", "if-none-match", "if-modified-since"] as const) {
        delete headers[name];
      }
    }
    const client = target.protocol === "https:" ? https : http;
    return client.request(target.origin, { method: request.method, path: request.url, headers });
  }

  async function answer(
    request: http.IncomingMessage,
    reply: http.IncomingMessage,
    response: http.ServerResponse,
  ): Promise<void> {
    const { statusCode = 502, headers } = reply;
    for (const name of DROPPED_HEADERS) delete headers[name];
    if (headers.location?.startsWith(target.origin)) {
      headers.location = ownOrigin(request) + headers.location.slice(target.origin.length);
    }
    if (!headers["content-type"]?.includes("text/html") || headers["content-encoding"]) {
      pipeline(reply, response.writeHead(statusCode, headers), () => {});
      return;
    }
    const page = inject(await buffer(reply), tag);
    delete headers["transfer-encoding"];
    response.writeHead(statusCode, { ...headers, "content-length": page.length }).end(page);
  }

  return {
    request(request, response) {
      const failed = ({ message, code }: NodeJS.ErrnoException): void => {
        if (response.headersSent) return void response.destroy();
        // The pane tries again by itself, so the dev server may be started after the playground.
        response.writeHead(502, { "Content-Type": "text/plain; charset=utf-8", Refresh: "2" });
        response.end(
          `${target.origin} does not answer (${message || code}). Is your server running?`,
        );
      };
      const onward = forward(request).on("error", failed);
      onward.on("response", (reply) => answer(request, reply, response).catch(failed));
      request.pipe(onward);
    },

    upgrade(request, socket, head) {
      const refuse = (): void => void socket.destroy();
      socket.on("error", refuse);
      const onward = forward(request).on("error", refuse).on("response", refuse);
      onward.on("upgrade", ({ rawHeaders }, upstream, upstreamHead) => {
        const lines = rawHeaders.map((text, i) => text + (i % 2 ? "\r\n" : ": "));
        socket.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("")}\r\n`);
        socket.write(upstreamHead);
        upstream.setNoDelay().write(head);
        pipeline(socket, upstream, socket, () => upstream.destroy());
      });
      onward.end();
    },
  };
}
