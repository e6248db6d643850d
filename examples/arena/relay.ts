// A relay that serves the page, and plays the last mile over datagrams. It has none of the game.
import { env } from "node:process";
import { fileURLToPath } from "node:url";
import { serveRelay } from "rollroom/deno";

const upstream = env.UPSTREAM || "http://127.0.0.1:8788";
const relay = await serveRelay({
  upstream,
  port: Number(env.PORT || 8787),
  hostname: env.HOST || "127.0.0.1",
  publicDir: fileURLToPath(new URL("public", import.meta.url)),
  webTransport: {},
  // A relay passes no downloads on, and the replay viewer asks the server that it came from.
  mount: (routes) => routes.get("/rooms/:id/replay", (c) => fetch(new URL(c.req.path, upstream))),
});
console.log(`The arena is at ${relay.url}`);
