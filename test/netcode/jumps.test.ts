import { describe, expect, test } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { blend, defineGame, input, lagCompensation } from "../../src/sim/index.ts";
import { play, seated } from "../support/play.ts";

const DRAW_MS = 1000 / 144;
const FAR = 250;

/** Runners walk along x, and respawn along y. A shot strikes runner 1 if `seenBy` has it. */
function gameWith({ teleport, owned = true, speed = 4, dies = (it) => (it.y += FAR), id }) {
  const each = { x: "linear", y: "linear", ammo: "linear" };
  return defineGame({
    ...{ name: "respawn", version: 1, tickRate: 60, maxPlayers: 4 },
    input: { move: input.axis(), blink: input.press(), reload: input.press(), fire: input.press() },
    view: blend({ runners: { each, id, owner: owned ? (_, id) => id : undefined } }, { teleport }),
    rewind: lagCompensation({ inputs: ["fire"] }),
    setup: () => ({ runners: new Map(), kills: 0, stale: 0 }),
    onJoin: (state, { id }) => state.runners.set(id, { x: 40 * id, y: 0, ammo: 0, life: 0 }),
    step(state, ctx) {
      for (const player of ctx.players) {
        const { move, blink, reload, fire } = player.input;
        const runner = state.runners.get(player.id) ?? { x: 40, y: 0, ammo: 0, life: state.kills };
        state.runners.set(player.id, runner);
        runner.x += speed * move;
        if (blink) runner.y += FAR;
        runner.ammo = reload ? 90 : Math.max(0, runner.ammo - 1);
        const [seen, target] = [fire && ctx.seenBy(player).runners.get(1), state.runners.get(1)];
        if (!(seen && target)) continue;
        if (seen.life !== target.life) state.stale++;
        target.life = ++state.kills;
        dies(target, state);
      }
    },
  });
}

/** Draws every page, and gives for each how runner 1 was drawn. */
function watch(world, players, ms) {
  const drawn = players.map(() => []);
  for (let at = 0; at < ms; at += DRAW_MS) {
    world.run(DRAW_MS);
    players.forEach(({ room }, i) => void drawn[i].push(room.view().runners.get(1)));
  }
  return drawn;
}
const longestStep = (runners) =>
  Math.max(...runners.slice(1).map(({ x }, i) => Math.abs(x - runners[i].x)));

describe.each([
  ["the default mode", (game) => game],
  ["state mode", (game) => stateMode(game, { visibleTo: (state) => state })],
])("in %s", (mode, inMode) => {
  /** `script` gets runner 1's room, the two others', and a function that lets time pass. */
  const match = (options, script) =>
    play(
      (world) => {
        const players = [30, 100, 100].map((rttMs) => seated(world, { link: { rttMs } }));
        const draw = (ms) => watch(world, players, ms);
        draw(300);
        script(...players.map(({ room }) => room), draw);
      },
      { game: inMode(gameWith(options)), room: { sendRateHz: 20 } },
    );

  test.each([
    ["from rest", {}, 0],
    ["on the run", {}, 1],
    ["on the run, with no owner", { owned: false }, 1],
    ["from rest, with no owner", { owned: false }, 0],
    ["from rest, with teleport", { teleport: 100 }, 0],
    ["on the run, with teleport", { teleport: 200 }, 1],
  ])("no page draws a respawn on its way: %s", (_, options, move) =>
    match(options, (runner, _, __, draw) => {
      runner.setInput({ move });
      draw(500);
      for (let blinks = 1; blinks < 4; blinks++) {
        runner.setInput({ blink: true });
        for (const drawn of draw(600 + 7 * blinks)) {
          expect(new Set(drawn.map(({ y }) => y).concat(FAR * (blinks - 1)))).toEqual(
            new Set([FAR * (blinks - 1), FAR * blinks]),
          );
        }
      }
    }),
  );

  test.each([
    [{}, 4],
    [{ owned: false }, 4],
    [{ speed: 0.01 }, 0.01],
    [{ speed: 60, teleport: 1000 }, 60],
  ])(
    "starts, stops, turns and reloads are smooth, and their corrections fade: %j",
    (options, speed) =>
      match(options, (runner, _, __, draw) => {
        runner.setInput({ move: 1 });
        draw(500);
        const drawn = [0, 1, -1, 0, -1, 1, 0].flatMap((move) => {
          runner.setInput({ move, reload: true });
          return draw(400)[1];
        });
        // A guess is wrong for about eight frames, so a turn that snapped would be 16 steps.
        expect(longestStep(drawn) / speed).toBeLessThan(mode === "state mode" ? 3 : 5);
      }),
  );

  test("a runner that is nearly as fast as teleport glides between two sends", () =>
    match({ speed: 90, teleport: 100 }, (runner, _, __, draw) => {
      runner.setInput({ move: 1 });
      draw(1000);
      expect(longestStep(draw(500)[1])).toBeLessThan(45);
    }));

  test.each([
    ["jumped by over teleport", { teleport: 100 }, 0],
    ["jumped, and no one has ever moved", { dies: (it) => (it.y = 5 * it.y + FAR) }, 0],
    ["jumped on the run", { dies: (runner) => (runner.y += 50) }, 1],
    ["got another id", { id: ({ life }, id) => `${id} ${life}`, dies() {} }, 0],
    ["gone and come back", { dies: (_, state) => state.runners.delete(1) }, 0],
  ])("a shot at a life that is over does nothing, when the runner has %s", (_, options, move) =>
    match(options, (runner, first, second, draw) => {
      runner.setInput({ move });
      for (const apartMs of [0, 10, 20, 50]) {
        draw(700);
        first.setInput({ fire: true });
        draw(apartMs);
        second.setInput({ fire: true });
        draw(500);
      }
      const { kills, stale } = first.confirmed.state;
      expect([kills >= 4, stale]).toEqual([true, 0]);
    }),
  );

  test("no start, tap or reload makes a runner hard to hit", () =>
    match({ dies() {} }, (runner, shooter, _, draw) => {
      let shots = 0;
      for (const heldMs of [15, 15, 400, 15, 40]) {
        for (const [move, forMs] of [
          [1, heldMs],
          [0, 200],
        ]) {
          runner.setInput({ move, reload: true });
          for (let ms = 0; ms < forMs; ms += 35, shots++) {
            shooter.setInput({ fire: true });
            draw(Math.min(forMs, 35));
          }
        }
      }
      draw(500);
      expect(shooter.confirmed.state.kills).toBe(shots);
    }));
});
