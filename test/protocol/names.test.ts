import fc from "fast-check";
import { expect, test } from "vitest";
import WebSocket from "ws";
import { joinRoom } from "../../src/page/index.ts";
import { normalizeRoomId } from "../../src/protocol/room-id.ts";
import { socketUrl } from "../../src/protocol/url.ts";
import { probe } from "../support/games.ts";
import { freePort } from "../support/processes.ts";

test("a room id is the same however it is typed", () => {
  for (const [typed, id] of [
    ["\ufeff Friday\r\n", "friday"],
    ["CAFE\u0301", "café"],
    ["ＲＯＯＭ\u00a0 １", "room 1"],
    ["ΟΔΟΣ", normalizeRoomId("οδοσ")],
    ["🎮", "🎮"],
  ]) {
    expect(normalizeRoomId(typed)).toBe(id);
  }
});

test("the client's spelling of an id is also the server's", () => {
  const letters = fc
    .oneof(fc.nat(0x24ff), fc.integer({ min: 0x300, max: 0x3ff }))
    .map((code) => String.fromCodePoint(code));
  fc.assert(
    fc.property(fc.string({ unit: letters, minLength: 1, maxLength: 6 }), (typed) => {
      let id;
      try {
        id = normalizeRoomId(typed);
      } catch {
        fc.pre(false);
      }
      expect(normalizeRoomId(id)).toBe(id);
      expect(normalizeRoomId(typed.normalize("NFD"))).toBe(id);
    }),
    { seed: 1, numRuns: 20_000 },
  );
});

test("an address may be http or ws, with a prefix, a query or a trailing slash", () => {
  expect(socketUrl("https://Example.com/play/?v=2", "a b")).toBe(
    "wss://example.com/play/rooms/a%20b/socket?v=2",
  );
  expect(socketUrl(new URL("ws://localhost:8787"), "a")).toBe("ws://localhost:8787/rooms/a/socket");
});

test("joinRoom rejects with a code and the fix", async () => {
  const url = `http://127.0.0.1:${await freePort()}`;
  const join = (options) =>
    joinRoom(probe, { url, roomId: "a", WebSocket, ...options }).catch(
      ({ code, message }) => `${code}: ${message}`,
    );
  for (const roomId of ["", "  ", "a/b", "..", "x".repeat(65), "a\0", 7, undefined]) {
    expect(await join({ roomId })).toMatch(/^bad_room_id: A room id must be/);
  }
  for (const bad of ["localhost:8787", "ftp://localhost", "", undefined]) {
    expect(await join({ url: bad })).toMatch(/^bad_url: url must start with/);
  }
  expect(await join({})).toMatch(/^unreachable: .*that the server is running/);
  expect(await join({ token: () => Promise.reject(new Error("logged out")) })).toMatch(
    /logged out/,
  );
  expect(await join({ roomID: "a" })).toMatch(/^bad_option: .*no field "roomID"/);
  expect(await join({ inputDelayFrames: -1 })).toMatch(/^bad_option: options.inputDelayFrames/);
  expect(await join({ data: { at: new Map() } })).toMatch(/^bad_data: data.at is not JSON/);
  expect(await join({ resume: "1" })).toMatch(/^bad_option: options.resume/);
});
