import { expect, test } from "vitest";
import { serve } from "../../src/hosts/node.ts";
import { effect } from "../../src/sim/index.ts";
import { logsOf } from "../support/hosts.ts";
import { freePort, until } from "../support/processes.ts";
import { gameOf } from "./fixture/game.ts";
import {
  ask,
  call,
  create,
  enter,
  folder,
  PROCESS_HOSTS,
  ROOT,
  refusalOf,
  STORING_HOSTS,
  start,
  status,
} from "./support.ts";

const newPage = { game: gameOf(2) };

test.each([...STORING_HOSTS, "workerd"])(
  "on %s a match finishes under the rules that it began with, and new rooms get the new ones",
  async (host) => {
    const place = { port: await freePort(), dataDir: folder() };
    const before = await start(host, place);
    const [old, passing] = [await enter(before, "old"), await enter(before, "emptied")];
    // This page was deployed before its server, and waits for it.
    const early = enter(before, "early", newPage);
    // A refusal is logged before it is sent. Only the second shows that the page has had the first.
    const refusals = () => logsOf(before, "socket_closed").filter((it) => it.roomId === "early");
    await until(() => refusals().length > 1);
    await before.kill();
    const server = await start(host, { ...place, version: 2, migrates: true, older: [1] });

    expect((await early).confirmed.state.rules).toBe(2);
    await until(() =>
      [old, passing].every((it) => it.confirmed.epoch === 2 && it.status === "connected"),
    );
    const gift = (id) =>
      ask(server, "POST", `/rooms/${id}/events`, { name: "gift1", data: 1 }, ROOT);
    const { frame } = await gift("old");
    expect(await gift("early")).toMatch(/^400 bad_event/);
    expect((await enter(server, "old")).playerId).toBe(2);
    expect(await refusalOf(enter(server, "old", newPage))).toMatch(
      /^version_mismatch: This match began under version 1/,
    );
    expect(await refusalOf(enter(server, "fresh"))).toMatch(/^version_mismatch: .*Reload the page/);
    await until(() => old.confirmed.frame >= frame);
    expect(old.confirmed.state).toMatchObject({ rules: 1, gifts: [1] });
    old.send("end");
    await until(() => old.status === "closed");
    expect([(await status(server, "old")).result, old.stats.desyncs]).toEqual([1, 0]);

    passing.leave();
    await until(async () => (await status(server, "emptied")).status === "sleeping");
    expect((await enter(server, "emptied", newPage)).confirmed.state.rules).toBe(2);
  },
);

test("olderGames takes only earlier versions of the same game, each once", async () => {
  const renamed = { ...gameOf(1), name: "other" };
  for (const olderGames of [[gameOf(2)], [gameOf(1), gameOf(1)], [renamed], [{}], gameOf(1)]) {
    await expect(serve(gameOf(2), { dataDir: false, port: 0, olderGames })).rejects.toThrow(
      /olderGames must be a list of games from defineGame, named "public"/,
    );
  }
});

test("onEffect may name an effect that only one of the versions has", async () => {
  const withEffect = (version, name) => ({ ...gameOf(version), effects: { [name]: effect() } });
  const open = (onEffect) =>
    serve(withEffect(2, "added"), {
      dataDir: false,
      port: 0,
      olderGames: [withEffect(1, "removed")],
      onEffect,
    });
  await (await open({ added() {}, removed() {} })).close();
  await expect(open({ neither() {} })).rejects.toThrow(/effects \(added, removed\)/);
});

test.each(PROCESS_HOSTS)(
  "a draining %s makes no rooms, and waits for its matches",
  async (host) => {
    const server = await start(host);
    await create(server, { id: "asleep" });
    const room = await enter(server, "last");
    expect(await call(server, "rooms")).toMatchObject([{ id: "last", players: [{ id: 1 }] }]);
    expect(await call(server, "drain", { timeoutMs: 150 })).toEqual({ running: 1 });
    const drained = call(server, "drain");
    const stopping = /restarting: The server is about to stop/;
    expect(await create(server)).toMatch(stopping);
    expect(await refusalOf(enter(server, "new"))).toMatch(stopping);
    expect((await enter(server, "last")).playerId).toBe(2);
    room.send("end");
    expect(await drained).toEqual({ running: 0 });
    expect([(await status(server, "last")).status, await call(server, "rooms")]).toEqual([
      "ended",
      [],
    ]);
  },
);
