import { expect, test } from "vitest";
import { verifyReplay } from "../../src/testing/index.ts";
import { aNumber, LARGE_STATE, openProbeWith, probe, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";

const gift = (data, rest = {}) => ({ name: "gift", data, ...rest });
const giftsOf = (player) => player.room.confirmed.state.gifts;

test("an event applies now, in the future, or late but never lost; for joiners and in replays too", async () => {
  let expected;
  const { replay } = await play((world) => {
    const player = seated(world);
    const { frame } = world.status();
    expect(world.sendEvent(gift(1, { frame: frame + 100 }))).toEqual({
      frame: frame + 100,
      duplicate: false,
    });
    expect(world.sendEvent(gift(2)).frame).toBe(frame + 1);
    expect(world.sendEvent(gift(3, { frame: 5 })).frame).toBe(frame + 1);
    world.run(500);
    const joiner = seated(world);
    world.run(500);
    expected = [
      [2, frame + 1],
      [3, frame + 1],
      [1, frame + 100],
    ];
    expect([giftsOf(player), giftsOf(joiner)]).toEqual([expected, expected]);
  });
  const bytes = await replay();
  expect((await verifyReplay(probe, bytes)).ok).toBe(true);
  const { mismatch } = await verifyReplay(probeWith({ onEvent() {} }), bytes);
  expect(mismatch.frame).toBe(expected[0][1]);
});

test("an event for a past frame in the window lands on it, and rolls back a head that was shown", () =>
  play(
    (world) => {
      const [player, stalled] = [seated(world), seated(world)];
      stalled.stall(400);
      world.run(300);
      const frame = world.status().head - 10;
      expect(world.sendEvent(gift(1, { frame })).frame).toBe(frame);
      world.run(40);
      expect([giftsOf(player), player.room.predicted.state.gifts]).toEqual([[], [[1, frame]]]);
      world.run(500);
      expect([giftsOf(player), world.status().figures.rollbacks]).toEqual([[[1, frame]], 1]);
    },
    { game: openProbeWith(), room: { lateWindowFrames: 30 } },
  ));

test.each([0, 20, 900, 12_000])(
  "an event applies once, through retries and a crash %i ms after it",
  (afterMs) =>
    play((world) => {
      const player = seated(world);
      const { frame } = world.sendEvent(gift(1, { key: "k" }));
      world.run(afterMs);
      world.crash(100);
      world.run(100);
      expect(world.sendEvent(gift(1, { key: " k " }))).toEqual({ frame, duplicate: true });
      world.run(3000);
      expect([player.events.reset.length, giftsOf(player)]).toEqual([1, [[1, frame]]]);
    }),
);

test("an event waits in a sleeping room, and survives the fall back to a snapshot after new rules", () =>
  play(
    (world) => {
      seated(world).room.leave();
      world.run(1000);
      const { frame } = world.sendEvent(gift(1));
      world.crash();
      const player = seated(world);
      expect(giftsOf(player)).toEqual([[1, frame]]);
      world.run(5000);
      const later = world.sendEvent(gift(2));
      world.run(1000);
      const changed = probeWith({ ...LARGE_STATE, step() {} });
      world.crash();
      world.restart(0, changed);
      player.refresh(changed);
      world.run(4000);
      expect(logged(world, "rules_changed")[0].frame).toBeLessThan(later.frame);
      expect(giftsOf(player)).toEqual([
        [1, frame],
        [2, later.frame],
      ]);
    },
    { game: probeWith(LARGE_STATE) },
  ));

test("a full room refuses more events, forgets old ones to make way, and never one that waits", () =>
  play((world) => {
    const player = seated(world);
    const far = world.sendEvent(gift(-1, { frame: 1500 }));
    for (let i = 1; i < 1024; i++) world.sendEvent(gift(i));
    expect(() => world.sendEvent(gift(0))).toThrow(
      expect.objectContaining({ code: "rate_limited" }),
    );
    world.run(12_000);
    for (let i = 1; i < 1024; i++) world.sendEvent(gift(i));
    world.crash();
    runUntil(world, () => player.room.confirmed.frame >= far.frame);
    expect(giftsOf(player).at(-1)).toEqual([-1, 1500]);
    expect(
      [...world.server.storage.rows.keys()].filter((key) => key.startsWith("event")),
    ).toHaveLength(1024);
  }));

test("an event that a deploy no longer accepts is dropped, and the log says so", () =>
  play(
    (world) => {
      const player = seated(world);
      world.sendEvent(gift(1, { frame: 200 }));
      const stricter = probeWith({ events: { gift: (value) => aNumber(value > 5 && value) } });
      world.restart(0, stricter);
      runUntil(world, () => player.room.confirmed.frame > 200);
      expect([giftsOf(player), logged(world, "event_dropped").length]).toEqual([[], 1]);
    },
    { expected: [/Frame 200 of epoch 2 has the events \[\], not \[gift 1\]/] },
  ));

test.each([
  [{ name: "gfit", data: 1 }, /no event "gfit". Use one of: gift/],
  [gift("one"), /refused the event "gift": it must be a number/],
  [gift(NaN), /event.data is not JSON/],
  [gift("x".repeat(40_000)), /the limit is 32768/],
  [gift(1, { frame: 1.5 }), /event.frame must be an integer/],
  [gift(1, { key: " " }), /event.key must be a string of 1 to 128/],
  [gift(1, { at: 5 }), /has no field "at"/],
  [gift(2, { key: "used" }), /another name or data/],
])("a bad event is refused with its cause: %#", (event, message) =>
  play((world) => {
    seated(world);
    world.sendEvent(gift(1, { key: "used" }));
    expect(() => world.sendEvent(event)).toThrow(message);
  }),
);
