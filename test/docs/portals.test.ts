// Whom the servers of docs/portals.md let in, on Node and on workerd. browser/portals.test.ts has the pages.
import { join } from "node:path";
import { build } from "esbuild";
import { decode, sign } from "hono/jwt";
import { Miniflare } from "miniflare";
import { joinRoom } from "rollroom/client";
import { rematch } from "rollroom/lobby";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { packagedWasm } from "../../src/cli/bundle.ts";
import { scratchFolder } from "../support/processes.ts";
import { compile, writeFiles } from "./blocks.ts";
import { PORTALS, serveRecipes, writeRecipes } from "./portals/recipes.ts";
import {
  crazyKeys,
  crazyToken,
  DISCORD_ENV,
  discordCode,
  discordInstance,
  hostsDown,
  itchKey,
  itchKeys,
  nowSeconds,
  rsaKeys,
  services,
} from "./portals/services.ts";

const ORIGINS = {
  itch: "https://html.itch.zone",
  crazygames: "https://my-game.game-files.crazygames.com",
  discord: `https://${DISCORD_ENV.APP_ID}.discordsays.com`,
};

const workerOf = (portal) => `
  import { createWorker } from "rollroom/cloudflare";
  import * as recipe from "./${portal}-server.ts";
  import game from "./game.ts";
  const { origins, authorize } = recipe;
  export const { app, Room } = createWorker(game, { origins, authorize, log() {} });
  ${portal === "discord" ? 'app.route("/", recipe.signIn);' : ""}
  export default app;`;

const folder = scratchFolder();
writeRecipes(folder.path);
writeFiles(
  folder.path,
  PORTALS.map((portal) => [`${portal}-worker.ts`, workerOf(portal)]),
);

async function outboundService(request) {
  const { url, method, headers } = request;
  const body = method === "POST" ? await request.text() : undefined;
  return services.request(url, { method, headers: [...headers], body });
}

async function startWorkers() {
  const outdir = join(folder.path, ".workers");
  await build({
    entryPoints: PORTALS.map((portal) => join(folder.path, `${portal}-worker.ts`)),
    outdir,
    bundle: true,
    format: "esm",
    conditions: ["workerd"],
    external: ["node:*"],
    loader: { ".wasm": "copy" },
    plugins: [packagedWasm],
  });
  return new Miniflare({
    cf: false,
    host: "127.0.0.1",
    workers: PORTALS.map((name) => ({
      name,
      scriptPath: join(outdir, `${name}-worker.js`),
      modules: true,
      modulesRoot: outdir,
      modulesRules: [{ type: "CompiledWasm", include: ["**/*.wasm"] }],
      compatibilityDate: "2026-04-26",
      compatibilityFlags: ["nodejs_compat"],
      durableObjects: { ROOMS: { className: "Room", useSQLite: true } },
      bindings: DISCORD_ENV,
      unsafeDirectSockets: [{ host: "127.0.0.1" }],
      outboundService,
    })),
  });
}

let node, workerd;
beforeAll(async () => {
  [node, workerd] = await Promise.all([serveRecipes(folder.path), startWorkers()]);
});
afterAll(() => Promise.all([node?.close(), workerd?.dispose()]).finally(folder.remove));

test("the recipes compile", async () => expect(await compile(folder.path)).toBe(""));

describe.each([
  ["Node", (portal) => node.urlOf(portal)],
  ["workerd", (portal) => workerd.unsafeGetDirectURL(portal)],
])("on %s", (_host, urlOf) => {
  async function enter(portal, token, { origin = ORIGINS[portal], ...options } = {}) {
    class FromPage extends WebSocket {
      constructor(url) {
        super(url, { origin });
      }
    }
    const room = await joinRoom(node.game, {
      url: await urlOf(portal),
      roomId: crypto.randomUUID(),
      token: await token,
      data: { name: "Claimed" },
      WebSocket: FromPage,
      ...options,
    });
    onTestFinished(() => room.leave());
    return room;
  }
  /** The player's name in the game, or the code of the refusal. */
  const outcome = (...how) =>
    enter(...how).then(
      (room) => room.confirmed.state.players.get(room.playerId).name,
      (error) => error.code,
    );

  async function signIn(code, instance) {
    const url = new URL(`/sign-in/${instance}`, await urlOf("discord"));
    const response = await fetch(url, { method: "POST", headers: { code } });
    return response.ok ? (await response.json()).token : response.status;
  }

  test("itch.io: a key names its user until it expires, and a guest has no say", async () => {
    const key = itchKey("Ada");
    expect(await outcome("itch", key, { origin: "itch-cave://game.itch" })).toBe("Ada");
    expect(await outcome("itch", undefined)).toBe("Guest");
    expect(await outcome("itch", "made-up")).toBe("unauthorized");
    itchKeys.delete(key);
    expect(await outcome("itch", key)).toBe("unauthorized");
  });

  test("CrazyGames: only its own unexpired token for this game names a user", async () => {
    expect(await outcome("crazygames", crazyToken("Ada"))).toBe("Ada");
    expect(await outcome("crazygames", undefined)).toBe("Guest");
    const fromFastClock = crazyToken("Ada", { iat: nowSeconds() + 30 });
    expect(await outcome("crazygames", fromFastClock)).toBe("Ada");

    const asSecret = { kty: "oct", k: Buffer.from(crazyKeys.publicKey).toString("base64url") };
    const [, claims] = (await crazyToken("Ada")).split(".");
    for (const [kind, token] of Object.entries({
      expired: crazyToken("Ada", { exp: nowSeconds() - 1 }),
      ofAnotherGame: crazyToken("Ada", { gameId: "54321" }),
      byAnotherKey: crazyToken("Ada", {}, rsaKeys().privateKey),
      byThePublicKey: crazyToken("Ada", {}, asSecret, "HS256"),
      unsigned: `${Buffer.from('{"alg":"none"}').toString("base64url")}.${claims}.`,
    })) {
      expect(await outcome("crazygames", token), kind).toBe("unauthorized");
    }
  });

  test("a portal that is down is a passing error, which a reconnecting player outlasts", async () => {
    onTestFinished(() => hostsDown.clear());
    hostsDown.add("api.itch.io").add("sdk.crazygames.com");
    expect(await outcome("itch", itchKey("Ada"))).toBe("server_error");
    expect(await outcome("crazygames", crazyToken("Ada"))).toBe("server_error");
  });

  test("Discord: a code signs in once, and only to an instance that has its user", async () => {
    const [instance, code] = [discordInstance("Ada"), discordCode("Ada")];
    const token = await signIn(code, instance);
    expect(await outcome("discord", token, { roomId: instance })).toBe("Ada");
    expect(await signIn(code, instance)).toBe(401);
    expect(await signIn(discordCode("Bo"), instance)).toBe(403);
    expect(await signIn(discordCode("Ada"), "i-1-pc-2")).toBe(401);
    expect(await signIn(discordCode("Ada"), `x%2F..%2F${instance}`)).toBe(404);
  });

  test("Discord: a token opens one room for twelve hours", async () => {
    const roomId = discordInstance("Ada");
    const token = await signIn(discordCode("Ada"), roomId);
    const { payload } = decode(token);
    expect((payload.exp - nowSeconds()) / 3600).toBeCloseTo(12, 1);
    const expired = sign({ ...payload, exp: nowSeconds() - 1 }, DISCORD_ENV.JWT_SECRET);
    for (const bad of [undefined, expired, sign(payload, "a guess")]) {
      expect(await outcome("discord", bad, { roomId })).toBe("unauthorized");
    }
    expect(await outcome("discord", token, { roomId: discordInstance() })).toBe("unauthorized");
    const room = await enter("discord", token, { roomId });
    await expect(rematch(room)).rejects.toMatchObject({ code: "unauthorized" });
  });

  test.each([
    ["itch", "https://itch.zone.example.com"],
    ["crazygames", "https://game-files-crazygames.com"],
    ["discord", "https://1300000000000000002.discordsays.com"],
  ])("%s: a page from %s is refused, and so is a sandboxed one", async (portal, foreign) => {
    for (const origin of [foreign, "null"]) {
      expect(await outcome(portal, undefined, { origin })).toBe("origin_refused");
    }
  });
});
