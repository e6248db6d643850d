import { links, simulate } from "rollroom/testing";
import { expect, test } from "vitest";
import game from "../../examples/rails/game.ts";
import { isClear, RADIUS } from "../../examples/rails/rules/field.ts";
import { FULL_HEALTH, RELOAD_FRAMES } from "../../examples/rails/rules/runners.ts";

const DRAW_MS = 1000 / 60;

async function play(options) {
  const result = await simulate(game, options);
  expect(result.problems).toEqual([]);
}

function join(world, link) {
  const player = world.join({ play: false, link });
  while (!player.joined) world.run(50);
  const shots = [];
  player.room.onEffect("shot", { confirm: (_, shot) => shots.push(shot) });
  const self = () => player.room.view().runners.get(player.room.playerId);
  return { room: player.room, shots, self };
}

/** Four people, so that there is no bot. The first two are rivals. */
const fourPeople = (world, link) => Array.from({ length: 4 }, () => join(world, link)).slice(0, 2);

/** Each draw of each player, for `draws` draws. */
function act(world, players, draws, each) {
  for (let draw = 0; draw < draws; draw++) {
    for (const player of players) each(player, draw);
    world.run(DRAW_MS);
  }
}

function fireAt({ room, self }, id, offRadii = 0) {
  const [from, to] = [self(), room.view().runners.get(id)];
  const aim = Math.atan2(to.y + offRadii * RADIUS - from.y, to.x - from.x);
  room.setInput({ aim, fire: true });
}

test("on a slow link, a shot at a dodging rival hits as it was drawn, and one beside it misses", () =>
  play({
    script(world) {
      const [blue, red] = fourPeople(world, { rttMs: 200, jitterMs: 5 });
      // Into the open lane along the top, where the rival then dodges up and down.
      act(world, [blue, red], 120, ({ room, self }) => room.setInput({ y: -(self().y > 40) }));
      const dodge = (player, draw) => {
        player.self();
        if (player === red) red.room.setInput({ y: draw % 28 < 14 ? 1 : -1 });
      };
      act(world, [blue, red], 280, dodge);
      for (const offRadii of [1.4, -1.4, 0, 0]) {
        act(world, [blue, red], 2 * 28, (player, draw) => {
          dodge(player, draw);
          if (player === blue && draw === 9) fireAt(blue, red.room.playerId, offRadii);
        });
      }
      const { playerId } = red.room;
      expect(red.shots.map(({ hit, kills }) => [hit, kills])).toEqual([
        [null, false],
        [null, false],
        [playerId, false],
        [playerId, true],
      ]);
      // Judged in the present, the hits would have missed.
      for (const { targets } of red.shots.slice(2)) {
        const { seen, present } = targets.find(({ seen }) => seen.id === playerId);
        expect(Math.abs(seen.y - present.y)).toBeGreaterThan(RADIUS);
      }
      expect(blue.room.confirmed.state.scores).toEqual([1, 0]);
      act(world, [red], 200, ({ room }) => room.setInput({ y: 0 }));
      expect(red.self().health).toBe(FULL_HEALTH);
    },
  }));

test("a wall stops a shot, and a gun must reload", () =>
  play({
    script(world) {
      const [blue, red] = fourPeople(world);
      act(world, [blue], 2 * RELOAD_FRAMES, () => fireAt(blue, red.room.playerId));
      const stopped = { hit: null, to: { x: expect.closeTo(130) } };
      expect(blue.shots).toMatchObject([stopped, stopped]);
    },
  }));

test("a visitor who comes alone gets three bots, which keep out of walls and play to a win", () =>
  play({
    link: links.cable,
    script(world) {
      const { room } = join(world);
      const wins = [];
      const stuck = [];
      room.onEffect("won", { play: (won) => wins.push(won) });
      room.on("confirmed", ({ state }) => {
        for (const { x, y } of state.runners.values()) if (!isClear(x, y)) stuck.push({ x, y });
      });
      while (!wins.length && world.timeMs < 300_000) world.run(1000);
      const runners = [...room.confirmed.state.runners.values()];
      expect(runners.map(({ isBot }) => isBot).sort()).toEqual([false, true, true, true]);
      expect(wins).toHaveLength(1);
      expect(stuck).toEqual([]);
    },
  }));

test("three people and a bot stay in sync through faults", () =>
  play({
    link: links.wifi,
    faults: true,
    durationMs: 15_000,
    players: Array.from({ length: 3 }, () => ({
      play(room, random) {
        room.view();
        const [x, y, aim] = [random.int(-1, 1), random.int(-1, 1), 7 * random.next()];
        room.setInput({ x, y, aim, fire: true });
      },
    })),
  }));
