// A quick match with `resume`, in a new tab of a browser that has played before.
import { expect, test } from "vitest";
import { joinRoom } from "../../src/page/index.ts";
import { rematch } from "../../src/page/lobby/index.ts";
import { startCluster } from "./cluster.ts";
import { inTab } from "./tab.ts";

const seatOf = ({ id, playerId }) => [id, playerId];

async function start() {
  const { locks, newTab } = inTab();
  const cluster = await startCluster();
  async function searchInNewTab(options?) {
    // Longer than a double click.
    await cluster.run(1500);
    newTab();
    return cluster.seat("casual", { resume: true, ...options });
  }
  return { cluster, locks, searchInNewTab };
}

test("it has the seat of a tab that was closed, and never that of one which is open", async () => {
  const { locks, searchInNewTab } = await start();
  const open = await searchInNewTab();
  locks.add(open.resumeKey);
  const closed = await searchInNewTab();
  closed.disconnect();
  const back = await searchInNewTab();
  expect([open, closed, back].map(seatOf)).toEqual([1, 2, 2].map((id) => [open.id, id]));
  expect(open.status).toBe("connected");
});

test("once that seat has expired it goes to the queue, and the old room sees no one", async () => {
  const { cluster, searchInNewTab } = await start();
  const old = await searchInNewTab();
  old.disconnect();
  await cluster.run(1000);
  cluster.killRoom(old.id);
  cluster.time.runUntil(cluster.nowMs + 11 * 60_000);
  const next = await searchInNewTab();
  expect([next.status, next.id === old.id]).toEqual(["connected", false]);
  expect(cluster.logs.filter((it) => it.event === "joined" && it.roomId === old.id)).toHaveLength(
    1,
  );
});

test("it has the seat in a rematch, also one that was asked for after a reload by the room's id", async () => {
  const { cluster, searchInNewTab } = await start();
  const first = await searchInNewTab();
  first.send("end");
  await cluster.run(500);
  const options = { ...cluster.page(), roomId: first.id, resume: true };
  const next = await cluster.settle(rematch(await cluster.settle(joinRoom(cluster.game, options))));
  next.disconnect();
  expect(seatOf(await searchInNewTab())).toEqual([next.id, 1]);
});

test("a party's member has the seat from that party, and no other", async () => {
  const { searchInNewTab } = await start();
  const party = { id: "us", size: 1 };
  const alone = await searchInNewTab();
  alone.disconnect();
  const member = await searchInNewTab({ party });
  member.disconnect();
  expect(seatOf(member)).not.toEqual(seatOf(alone));
  expect(seatOf(await searchInNewTab({ party }))).toEqual(seatOf(member));
});
