import { fail } from "../base/error.ts";

/**
 * A server's address as people write it (http or ws, a path prefix, a trailing slash), as an
 * http(s) URL whose path has no trailing slash, plus `path`. In a page it may be just a path.
 *
 * @throws `bad_url`
 */
export function serverUrl(typed: string | URL, path: string): string {
  try {
    const text = `${typed}`.trim().replace(/^ws/i, "http");
    const url = new URL(text, text[0] === "/" ? location.href : undefined);
    if (/^https?:$/.test(url.protocol)) {
      return url.origin + url.pathname.replace(/\/+$/, "") + path + url.search;
    }
  } catch {
    // Falls through to the one message for every kind of bad address.
  }
  return fail("bad_url", "url must start with http://, https://, ws:// or wss://.");
}

export const roomPath = (roomId: string): string => `/rooms/${encodeURIComponent(roomId)}`;

export const socketUrl = (server: string | URL, roomId: string): string =>
  serverUrl(server, `${roomPath(roomId)}/socket`).replace("http", "ws");

/** In a socket's query, it asks a cluster not to send the page to another process. */
export const ROUTE = "route";

export const forwarded = (url: string): string =>
  `${url}${url.includes("?") ? "&" : "?"}${ROUTE}=forward`;
