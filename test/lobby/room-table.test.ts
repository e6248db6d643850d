// A room has the last word on its seats, so a wrong belief here shows only as wasted inquiries.
import { expect, test } from "vitest";
import { RoomTable } from "../../src/matchmaking/room-table.ts";
import { VacancyNotifier } from "../../src/server/runner/vacancy-notifier.ts";

/** For version 2 of a game, with one room that has four free seats. */
function tableOfOne() {
  const port = { inquire() {}, store() {} };
  const rows = [["a", { region: "", free: 4 }]];
  return new RoomTable({ name: "casual" }, [{ version: 2, maxPlayers: 4 }], port, rows);
}

function asks(table, size) {
  const seats = Array.from({ length: size }, (_, i) => ({ key: `${i}` }));
  return table.reserve({ seats, version: 2, granted() {}, denied() {} }, "", []);
}

test("all the seats that a party has asked for are offered to no one else", () => {
  const table = tableOfOne();
  expect([3, 2, 1, 1].map((size) => asks(table, size))).toEqual([true, false, true, false]);
});

test.each([
  [1, false],
  [2, true],
])("whether a room that reports version %i is still offered is %s", (version, offered) => {
  const table = tableOfOne();
  table.refresh("a", () => {});
  table.flush(0);
  const occupancy = { region: "", free: 3, players: 1, held: 0, listing: {} };
  table.answered("a", { version, granted: [], occupancy }, 0);
  expect([asks(table, 1), !!table.known("a")]).toEqual([offered, offered]);
});

test("a notice counts after an answer that was on its way, which may be older", () => {
  const table = tableOfOne();
  const report = (free) => ({ version: 2, granted: [], occupancy: { region: "", free } });
  const taken = [];
  table.refresh("a", () => {});
  table.flush(0);
  table.noticed("a", report(1), (isTaken) => taken.push(isTaken), 0);
  table.answered("a", report(0), 0);
  table.noticed("a", { ...report(4), version: 3 }, (isTaken) => taken.push(isTaken), 0);
  expect([taken, asks(table, 2), asks(table, 1)]).toEqual([[true, false], false, true]);
});

test("a room repeats a notice that an answer of its own has crossed", async () => {
  let free = 0;
  const sent = [];
  const notice = () => ({ occupancy: { free } });
  const notifier = new VacancyNotifier(notice, async ({ occupancy }) => sent.push(occupancy.free));
  notifier.observe(0);
  free = 1;
  notifier.reported(false);
  // The directory may now believe in one seat, though the room is as its notice said.
  free = 0;
  await new Promise(setImmediate);
  expect(sent).toEqual([0, 0]);
});
