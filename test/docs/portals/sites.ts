// Mocks of the portals as a browser meets them: their pages, their hosts of uploads and Discord's proxy.
// One HTTPS server on loopback answers for every host name.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { getMimeType } from "hono/utils/mime";
import { proxyTo } from "../../../src/cli/playground/proxy.ts";
import { makeCertificate } from "../../../src/hosts/webtransport/certificate.ts";
import { accessTokens, crazyToken, DISCORD_ENV, discordCode } from "./services.ts";

const ACTIVITY = `${DISCORD_ENV.APP_ID}.discordsays.com`;
/** Stricter than Discord's, which allows all of `eval`. */
const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

/** Runs in CrazyGames' frame. Its query has the user, and the parameters of an invitation. */
function crazyGamesSdk() {
  const { user, ...invitation } = Object.fromEntries(new URLSearchParams(location.search));
  const game = {
    inviteParams: invitation.code ? invitation : null,
    inviteLink: (params) => `https://www.crazygames.com/?${new URLSearchParams(params)}`,
    updateRoom: (room) => reports.push(room),
    leftRoom: () => reports.push("left"),
    addJoinRoomListener: (listener) => Object.assign(window, { acceptInvitation: listener }),
  };
  const account = {
    isUserAccountAvailable: true,
    getUser: async () => (user ? { username: user } : null),
    getUserToken: async () => (await fetch(`/token/${user}`)).text(),
  };
  const SDK = { init: async () => void Object.assign(SDK, { game, user: account }) };
  Object.assign(window, { CrazyGames: { SDK }, reports: [] });
}

/** Runs in Discord's page, and answers the real SDK in the frame. */
function discordClient() {
  const [HANDSHAKE, FRAME] = [0, 1];
  addEventListener("message", async ({ source, origin, data: [opcode, { cmd, args, nonce }] }) => {
    const send = (frame) => source.postMessage([FRAME, frame], origin);
    if (opcode === HANDSHAKE) {
      const data = { v: 1, config: { api_endpoint: "//discord.com/api", environment: "test" } };
      return send({ cmd: "DISPATCH", evt: "READY", nonce: null, data });
    }
    const init = { method: "POST", body: JSON.stringify(args) };
    const data = await (await fetch(`/commands/${cmd}${location.search}`, init)).json();
    send({ cmd, evt: null, nonce, data });
  });
}

/** `built` has a folder for each portal's upload, and `urlOf` gives the address of its server. */
export async function startSites(built, urlOf) {
  const app = new Hono({ getPath: ({ url }) => url.replace(/^https:\/|\?.*/g, "") });

  /** A page that can scroll, with the game in a frame. */
  const portal = (host, frameUrl, script = "") =>
    app.get(`/${host}/`, (c) =>
      c.html(`<script>${script}</script>
        <iframe src="${frameUrl}${new URL(c.req.url).search}" allow="gamepad 'none'"
          sandbox="allow-scripts allow-same-origin"></iframe>
        <div style="height: 300vh"></div>`),
    );
  const upload = (prefix, name, headers = {}) =>
    app.get(`/${prefix}/*`, (c) => {
      const file = c.req.path.slice(prefix.length + 2) || "index.html";
      const type = { "Content-Type": getMimeType(file) };
      return c.body(readFileSync(join(built, name, file)), 200, { ...type, ...headers });
    });
  app.get("/:host/favicon.ico", (c) => c.body(null, 204));

  portal("maker.itch.io", "https://html-classic.itch.zone/html/123/index.html");
  upload("html-classic.itch.zone/html/123", "itch");
  portal("isolated.itch.io", "https://html.itch.zone/html/123/index.html");
  upload("html.itch.zone/html/123", "itch");
  portal("copier.example.org", "https://files.example.org/game/index.html");
  upload("files.example.org/game", "itch");

  const files = "my-game.game-files.crazygames.com";
  portal("www.crazygames.com", `https://${files}/my-game/13/index.html`);
  upload(`${files}/my-game/13`, "crazygames");
  app.get(`/${files}/token/:user`, async (c) => c.text(await crazyToken(c.req.param("user"))));
  app.get("/sdk.crazygames.com/crazygames-sdk-v3.js", (c) => c.text(`(${crazyGamesSdk})()`));

  portal("discord.com", `https://${ACTIVITY}/`, `(${discordClient})()`);
  upload(ACTIVITY, "discord", { "Content-Security-Policy": POLICY });
  app.post("/discord.com/commands/AUTHORIZE", async (c) => {
    const { client_id, scope } = await c.req.json();
    const isRight = client_id === DISCORD_ENV.APP_ID && scope.includes("identify");
    return c.json({ code: isRight ? discordCode(c.req.query("user")) : "" });
  });
  app.post("/discord.com/commands/AUTHENTICATE", async (c) => {
    const { access_token } = await c.req.json();
    const username = accessTokens.get(access_token);
    const user = { id: "1", username, discriminator: "0", public_flags: 0 };
    const application = { id: DISCORD_ENV.APP_ID, name: "My game", description: "" };
    return c.json({ access_token, user, application, scopes: ["identify"], expires: "" });
  });

  const sockets = new Set();
  const sites = {
    /** The portal whose server is at game.example.com. */
    serving: "",
    /** Cuts every socket to a game's server. */
    cut: () => sockets.forEach((socket) => void socket.destroy()),
  };

  /** Discord's mapping takes its prefix off. */
  function proxyFor(request) {
    const isMapped = request.headers.host === ACTIVITY && request.url.startsWith("/game/");
    if (isMapped) request.url = request.url.slice("/game".length);
    else if (request.headers.host !== "game.example.com") return undefined;
    return proxyTo(new URL(urlOf(sites.serving)), "");
  }
  const answer = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer(await makeCertificate(), (request, response) =>
    (proxyFor(request)?.request ?? answer)(request, response),
  ).on("upgrade", (request, socket, head) => {
    sockets.add(socket);
    const proxy = proxyFor(request);
    return proxy ? proxy.upgrade(request, socket, head) : socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return Object.assign(sites, {
    /** With these, Chromium can reach this server and nothing else. */
    flags: [
      `--host-resolver-rules=MAP * 127.0.0.1:${server.address().port}`,
      "--no-proxy-server",
      "--ignore-certificate-errors",
    ],
    close() {
      sites.cut();
      server.close().closeAllConnections();
    },
  });
}
