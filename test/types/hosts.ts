import { Hono } from "hono";
import { serveRelay } from "rollroom/bun";
import { type Access, createWorker } from "rollroom/cloudflare";
import { serve } from "rollroom/node";
import { expectTypeOf } from "vitest";
import { game } from "./game.ts";

interface Env {
  SECRET: string;
}

// One annotation types the bindings everywhere.
const { app } = createWorker(game, {
  authorize: ({ token, env }: Access<Env>) => token === env.SECRET,
  onEnd: (_end, env) => expectTypeOf(env).toEqualTypeOf<Env>(),
});
new Hono<{ Bindings: Env }>().route("/game", app);

// @ts-expect-error a Response is no decision
createWorker(game, { authorize: () => new Response(null, { status: 401 }) });
// @ts-expect-error an action that does not exist
createWorker(game, { authorize: ({ action }) => action === "play" });
// @ts-expect-error a worker has no data folder
createWorker(game, { dataDir: "data" });

serve(game, { dataDir: process.env.DATA_DIR, mount: (routes) => new Hono().route("/x", routes) });
// @ts-expect-error a misspelt option
serve(game, { autocreate: false });
// @ts-expect-error a relay needs its upstream
serveRelay({ port: 8788 });
