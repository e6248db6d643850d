// The files of docs/portals.md, with only their placeholders filled in, around the starter's game.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { serve } from "rollroom/node";
import { vi } from "vitest";
import { blocksOf, writeFiles } from "../blocks.ts";
import { DISCORD_ENV, services } from "./services.ts";

export const PORTALS = ["itch", "crazygames", "discord"];

/** It keeps each player's name, and is full with two. */
const GAME = readFileSync("starter/common/src/game.ts", "utf8")
  .replace("maxPlayers: 8", "maxPlayers: 2")
  .replace("score: number", "$&; name: unknown")
  .replace("onJoin: (state, { id })", "onJoin: (state, { id, data })")
  .replace("...spot(), score: 0", 'x: 20, y: 20, score: 0, name: Reflect.get(data, "name")');

export function writeRecipes(folder) {
  const filledIn = ({ name, code }) => [name, code.replace("YOUR_APP_ID", DISCORD_ENV.APP_ID)];
  writeFiles(folder, [...blocksOf("docs/portals.md").map(filledIn), ["game.ts", GAME]]);
}

/** A server on Node for each portal. From here on, this process's `fetch` stays on this machine. */
export async function serveRecipes(folder) {
  const { fetch } = globalThis;
  vi.stubGlobal("fetch", async (url, init) =>
    new URL(url).hostname === "127.0.0.1" ? fetch(url, init) : services.request(url, init),
  );
  for (const [name, value] of Object.entries(DISCORD_ENV)) vi.stubEnv(name, value);
  const { default: game } = await import(join(folder, "game.ts"));
  const servers = {};
  for (const portal of PORTALS) {
    const { origins, authorize, signIn } = await import(join(folder, `${portal}-server.ts`));
    servers[portal] = await serve(game, {
      origins,
      authorize,
      mount: signIn && ((routes) => signIn.route("/", routes)),
      port: 0,
      hostname: "127.0.0.1",
      dataDir: false,
      log() {},
    });
  }
  const close = () => Promise.all(Object.values(servers).map((server) => server.close()));
  return { game, urlOf: (portal) => servers[portal].url, close };
}
