import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../src/hosts/node.ts";
import { Uploads } from "../../src/server/http/body.ts";
import { probe } from "../support/games.ts";
import { join } from "../support/hosts.ts";

async function start(options) {
  const server = await serve(probe, { dataDir: false, port: 0, log() {}, ...options });
  onTestFinished(() => server.close());
  return server;
}

test("authorize is asked each question once, also past an address's limit", async () => {
  const asked = [];
  const authorize = ({ action, roomId }) => asked.push(`${action} ${roomId}`) > 0;
  const { url } = await start({ authorize, maxRoomsPerMinute: 1 });
  const post = async (id) =>
    (await fetch(`${url}/rooms`, { method: "POST", body: JSON.stringify({ id }) })).status;
  expect([await post("a"), await post("b")]).toEqual([201, 429]);
  await join(url, "a", { game: probe });
  await join(url, "c", { game: probe });
  expect(asked).toEqual(["create a", "create b", "join a", "join c", "create c"]);
});

test("a player whom authorize admits is no admin, and an admin needs no authorize", async () => {
  const { url } = await start({
    authorize: ({ token }) => token === "ada" && { userId: "ada" },
    authorizeAdmin: ({ token }) => (token === "odd" ? new Response() : token === "root"),
  });
  const ask = async (token, method, path) =>
    (await fetch(url + path, { method, headers: { authorization: `Bearer ${token}` } })).status;
  expect(await ask("root", "POST", "/rooms?id=a")).toBe(201);
  const routes = ["events", "hints", "kick"].map((name) => ["POST", `/rooms/a/${name}`]);
  routes.push(["GET", "/rooms/a/replay"], ["GET", "/metrics"], ["DELETE", "/rooms/a"]);
  for (const token of ["ada", "odd"]) {
    for (const route of routes) expect(await ask(token, ...route), `${route}`).toBe(403);
  }
  expect(await ask("root", "DELETE", "/rooms/a")).toBe(204);
});

test("large bodies share a budget, of which one address gets half", async () => {
  const uploads = new Uploads(100_000);
  const finish = [];
  const hold = (address, bytes) =>
    uploads.hold(address, bytes, () => new Promise((done) => finish.push(done)));
  const held = [hold("a", 100_000), hold("a", 1000)];
  await expect(hold("a", 20_000)).rejects.toThrow(/too many large requests/);
  held.push(hold("b", 90_000));
  await expect(hold("c", 20_000)).rejects.toThrow(/too many large requests/);
  for (const done of finish) done();
  await Promise.all(held);
  expect(await uploads.hold("a", 100_000, async () => "read")).toBe("read");
});
