// The manual's leaderboard, on real workerd and D1.
import { join } from "node:path";
import { sign } from "hono/jwt";
import { joinRoom } from "rollroom/client";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { clientOf } from "../../dist/client-sdk/facade.js";
import { blocksOf, writeFiles } from "../docs/blocks.ts";
import { logsOf } from "../support/hosts.ts";
import { scratchFolder, until } from "../support/processes.ts";
import { startWorkerd } from "../support/workerd.ts";

const SECRET = "a secret for tests";
/** The manual's worker, and a route by which the test makes and breaks its tables. */
const ENTRY = `
  import app from "./worker.ts";
  export { Room } from "./worker.ts";
  export default app.post("/sql", async (c) => c.json(await c.env.DB.exec(await c.req.text())));`;

test("goals reach D1 through an outage and a kill -9, and come back as a profile", async () => {
  const folder = scratchFolder();
  const blocks = blocksOf("docs/backend.md");
  const files = blocks.filter(({ name }) => name).map(({ name, code }) => [name, code]);
  writeFiles(folder.path, [...files, ["entry.ts", ENTRY]]);
  const { default: game } = await import(join(folder.path, "game.ts"));
  const start = () =>
    startWorkerd(join(folder.path, "entry.ts"), {
      dataDir: join(folder.path, "data"),
      bindings: { SECRET },
      d1: ["DB"],
    });
  let server = await start();
  onTestFinished(() => server.kill().finally(folder.remove));
  const sql = async (body) =>
    expect((await fetch(`${server.url}/sql`, { method: "POST", body })).status).toBe(200);
  const leaderboard = async () => (await fetch(`${server.url}/leaderboard`)).json();
  const enter = async (roomId, sub, more = {}) => {
    const token = sub && (await sign({ sub, name: sub.toUpperCase() }, SECRET, "HS256"));
    const room = await joinRoom(game, { url: server.url, roomId, token, WebSocket, ...more });
    onTestFinished(() => room.leave());
    return room;
  };
  await sql(blocks.find(({ language }) => language === "sql").code);
  await expect(enter("final")).rejects.toMatchObject({ message: "Sign in to play." });

  const [ada, zoe] = [await enter("final", "ada"), await enter("final", "zoe")];
  zoe.setInput({ shoot: true });
  await until(async () => (await leaderboard()).length);
  await sql("ALTER TABLE goals RENAME TO broken");
  for (let i = 0; i < 3; i++) ada.setInput({ shoot: true });
  await until(() => logsOf(server, "on_effect_failed").length && ada.status === "closed");
  await server.kill("SIGKILL");

  // No one comes back to the room: its alarm alone brings the rest.
  server = await start();
  await sql("ALTER TABLE broken RENAME TO goals");
  await until(async () => {
    const [{ goals, wins }] = await leaderboard();
    return goals === 3 && wins;
  });
  expect(await leaderboard()).toEqual([
    { user: "ada", goals: 3, wins: 1 },
    { user: "zoe", goals: 1, wins: 0 },
  ]);

  const next = await enter("next", "ada", { data: { name: "Forged", goals: 99 } });
  expect(clientOf(next).mode.simulation.roster[0].player.data).toEqual({ name: "ADA", goals: 3 });
});
