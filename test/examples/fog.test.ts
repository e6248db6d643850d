import { links, simulate } from "rollroom/testing";
import { expect, test } from "vitest";
import game, { ROOM_OPTIONS } from "../../examples/fog/game.ts";
import { LANTERN_REACH, sightOf } from "../../examples/fog/rules/light.ts";
import { DAWN_FRAMES, NIGHT_FRAMES } from "../../examples/fog/rules/night.ts";
import { CAMP, distance } from "../../examples/fog/rules/wood.ts";
import { runUntil, seated } from "../support/play.ts";

async function play(options) {
  const result = await simulate(game, { room: ROOM_OPTIONS, ...options });
  expect(result.problems).toEqual([]);
  return result;
}

const walkerOf = ({ room }) => room.confirmed.state.walkers.get(room.playerId);

function walkTowards(room, goal) {
  const self = room.predicted.state.walkers.get(room.playerId);
  const gap = Math.max(20, distance(self, goal));
  room.setInput({ x: (goal.x - self.x) / gap, y: (goal.y - self.y) / gap });
}

/** Goes for the nearest ember, flares at wraiths, and runs home with three. */
function forage(room) {
  const { walkers, embers, wraiths, fires, frame } = room.predicted.state;
  const self = walkers.get(room.playerId);
  const [ember] = [...embers].sort((a, b) => distance(a, self) - distance(b, self));
  walkTowards(room, self.embers >= 3 ? CAMP : (ember ?? fires[1 + ((frame >> 8) % 4)]));
  if (wraiths.some((wraith) => distance(wraith, self) < 90)) room.setInput({ flare: true });
}

/** Whether anything, however deep in `value`, stands at `place`. */
function holds(value, place) {
  if (typeof value !== "object" || !value) return false;
  if (distance(value, place) < 0.2) return true;
  const parts = value instanceof Map ? [...value.values()] : Object.values(value);
  return parts.some((part) => holds(part, place));
}

test.each([1, 2])("players and a spectator come through faults: seed %i", (seed) =>
  play({
    seed,
    players: [{ play: forage }, { play: forage }, {}, { spectate: true }],
    link: links.wifi,
    faults: true,
    durationMs: 12_000,
    script(world) {
      world.run(500);
      world.sendEvent({ name: "moon", data: { seconds: 2 }, frame: 300 });
    },
  }),
);

test("a walker in the dark is in no state of a rival or a spectator, but for while the moon is up", () =>
  play({
    script(world) {
      const spies = [seated(world, { link: links.wifi }), seated(world, { spectate: true })];
      const hider = seated(world);
      hider.room.setInput({ x: 1, y: 0.1 });
      runUntil(world, () => distance(walkerOf(hider), CAMP) > LANTERN_REACH + 60);
      hider.room.setInput({ x: 0, y: 0 });
      const found = () =>
        spies.flatMap(({ room }) =>
          [room.confirmed.state, room.predicted.state, room.view()].map((state) =>
            holds(state, walkerOf(hider)),
          ),
        );
      const foundAfter = (ms) => {
        world.run(ms);
        return new Set(found());
      };
      expect(foundAfter(600)).toEqual(new Set([false]));
      world.sendEvent({ name: "moon", data: { seconds: 1 } });
      expect(foundAfter(800)).toEqual(new Set([true]));
      expect(foundAfter(1000)).toEqual(new Set([false]));
      for (const { room } of spies) expect(room.confirmed.state.secret).toBeUndefined();
    },
  }));

test("the moon rises once in half a minute, however the calls fall", () =>
  play({
    script(world) {
      const { room } = seated(world);
      const risesAfter = (ms) => {
        world.run(ms);
        const before = room.confirmed.state.moonUntil;
        world.sendEvent({ name: "moon", data: { seconds: 1 } });
        world.run(400);
        return room.confirmed.state.moonUntil > before;
      };
      expect([0, 0, 28_500, 500].map(risesAfter)).toEqual([true, false, false, true]);
    },
  }));

test("a tree hides what is behind it, and a spectator has no lantern", () => {
  const state = {
    frame: 1,
    moonUntil: 0,
    fires: [],
    trees: [{ x: 100, y: 0, radius: 20 }],
    walkers: new Map([[1, { x: 0, y: 0 }]]),
  };
  const places = [
    { x: 70, y: 0 },
    { x: 150, y: 60 },
    { x: 150, y: 20 },
    { x: 0, y: LANTERN_REACH + 1 },
  ];
  expect(places.map(sightOf(state, 1))).toEqual([true, true, false, false]);
  expect(places.map(sightOf(state, null))).toEqual([false, false, false, false]);
});

test("a night alone: embers score, each sounds once, a spectator hears only of what is lit, and dawn keeps the best", () =>
  play({
    link: { rttMs: 80 },
    script(world) {
      const player = seated(world, { play: forage, playHz: 12 });
      const spectator = seated(world, { spectate: true });
      const played = ({ room }, name) => {
        const all = [];
        room.onEffect(name, { play: (data) => all.push(data) });
        return all;
      };
      const [gathered, overheard] = [played(player, "gathered"), played(spectator, "gathered")];
      const flares = [played(player, "flared"), played(spectator, "flared")];
      const score = () => player.room.confirmed.state.scores.get(1);
      runUntil(world, () => player.room.confirmed.frame > NIGHT_FRAMES + 30, 70_000);
      const { tonight } = score();
      expect(tonight).toBeGreaterThan(30);
      expect(new Set(gathered.map(({ ember }) => ember)).size).toBe(gathered.length);
      expect(overheard.length).toBeLessThan(gathered.length);
      expect(flares[0].length).toBeGreaterThan(0);
      expect(flares[1].length).toBe(flares[0].length);
      runUntil(world, () => player.room.confirmed.frame > NIGHT_FRAMES + DAWN_FRAMES);
      expect(score()).toMatchObject({ tonight: 0, best: tonight });
    },
  }));

test("a wraith sends a walker back to the fire", () =>
  play({
    script(world) {
      const player = seated(world, {
        play(room) {
          const { wraiths, fires, frame } = room.predicted.state;
          walkTowards(room, wraiths[0] ?? fires[1 + ((frame >> 8) % 4)]);
        },
      });
      let caughtAt;
      player.room.onEffect("caught", { confirm: (_, place) => (caughtAt = place) });
      runUntil(world, () => caughtAt);
      expect(distance(caughtAt, CAMP)).toBeGreaterThan(60);
      expect(distance(walkerOf(player), CAMP)).toBeLessThan(50);
    },
  }));
