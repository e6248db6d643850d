// A room has the last word on its seats, so a wrong belief here shows only as wasted inquiries.
import { expect, test } from "vitest";
import { RoomTable } from "../../src/matchmaking/room-table.ts";

/** For version 2 of a game, with one room that has four free seats. */
function tableOfOne() {
  const port = { inquire() {}, store() {} };
  const rows = [["a", { region: "", free: 4 }]];
  return new RoomTable({ name: "casual" }, { version: 2, maxPlayers: 4 }, port, rows);
}

function asks(table, size) {
  const seats = Array.from({ length: size }, (_, i) => ({ key: `${i}` }));
  return table.reserve({ seats, granted() {}, denied() {} }, "", []);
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
