import { expect, onTestFinished, test, vi } from "vitest";
import { Connection } from "../../src/client-sdk/connection/connection.ts";
import { plain } from "../../src/sim/index.ts";
import { simulate } from "../../src/testing/index.ts";
import { openProbeWith, probe, probeWith } from "../support/games.ts";
import { play, runUntil, seated } from "../support/play.ts";

const room = { lateWindowFrames: 30 };
const lagOf = (world) => world.status().head - world.status().frame;

/** Three players whose input is a function of the frame, so that any network gives the same match. */
async function scripted(game, options, stalls) {
  let outcome;
  await play(
    (world) => {
      const players = [0, 1, 2].map(() => world.join({ play: false }));
      const sent = [0, 0, 0];
      runUntil(world, () => players.every(({ joined }) => joined));
      players[0].room.on("confirmed", ({ frame, state }) => {
        if (frame >= 1000) outcome ??= structuredClone(state.players);
      });
      while (world.timeMs < 18_000) {
        players.forEach((player, i) => {
          const next = player.room.predicted.frame + 1;
          if (next <= sent[i] || next < 60 || next > 900 || (next + i) % 7) return;
          sent[i] = next;
          player.room.setInput({
            x: next < 890 ? Math.sin(next) : 0,
            aim: next,
            tap: next % 3 === 0,
          });
        });
        if (stalls && world.timeMs > 1000 && world.timeMs % 700 === 0)
          world.random.pick(players).stall(world.random.int(50, 400));
        world.run(1);
      }
      outcome = { state: outcome, late: world.status().figures.lateInputs };
    },
    { game, room: options },
  );
  return outcome;
}

test.each([
  ["inputs", probe],
  ["state", openProbeWith()],
])(
  "with stalls shorter than the window, the match is that of a perfect network: %s mode",
  async (_, game) => {
    const perfect = await scripted(game, room, false);
    expect(perfect.state.get(1).taps).toBe(40);
    expect(await scripted(game, room, true)).toEqual({ state: perfect.state, late: 0 });
    expect((await scripted(game, {}, true)).late).toBeGreaterThan(5);
  },
);

test("the horizon keeps up while all confirm, waits for one who stalls, and never past the window", () =>
  play(
    (world) => {
      const [steady, stalled] = [seated(world), seated(world)];
      expect(lagOf(world)).toBe(0);
      stalled.stall(1500);
      world.run(250);
      expect(lagOf(world)).toBeGreaterThan(10);
      world.run(1000);
      expect(lagOf(world)).toBe(30);
      expect(steady.room.stats.predictionFrames).toBeGreaterThanOrEqual(30);
      // At once, and not on the next tick.
      world.run(251);
      expect(lagOf(world)).toBe(0);
    },
    { room },
  ));

test("a player who has gone quiet, or who confirms nothing but the past, stalls nobody", () =>
  play(
    (world) => {
      seated(world);
      const { sendConfirm } = Connection.prototype;
      const confirming = vi.spyOn(Connection.prototype, "sendConfirm");
      onTestFinished(() => confirming.mockRestore());
      world.run(100);
      const [honest] = confirming.mock.contexts;
      confirming.mockImplementation(function (frame) {
        sendConfirm.call(this, this === honest ? frame : 0);
      });
      const liar = seated(world);
      world.run(3000);
      expect(lagOf(world)).toBe(30);
      liar.silence(3000);
      world.run(2100);
      expect(lagOf(world)).toBe(0);
    },
    { room },
  ));

test("an input that is later than the window takes the first open frame, and its sender is told", () =>
  play(
    (world) => {
      const player = seated(world);
      player.stall(1000);
      player.room.setInput({ tap: true });
      world.run(2000);
      const [{ frame, appliedFrame }] = player.events.late;
      expect([player.self().taps, appliedFrame - frame]).toEqual([1, expect.closeTo(29, -0.6)]);
    },
    { room },
  ));

test("while one player holds the horizon, the others see each other's input", () =>
  play(
    (world) => {
      const [mover, watcher, stalled] = [seated(world), seated(world), seated(world)];
      stalled.stall(450);
      world.run(150);
      mover.room.setInput({ x: 1 });
      world.run(100);
      expect(mover.self(watcher.room.confirmed.state).x).toBe(0);
      expect(mover.self(watcher.room.predicted.state).x).toBeGreaterThan(3);
    },
    { room },
  ));

test("a room whose head nobody reads, and a client that does not predict, copy nothing in play", async () => {
  const store = plain({});
  let copies = 0;
  const counted = { ...store, copy: (...args) => ++copies && store.copy(...args) };
  const players = Array(2).fill({ maxPredictionFrames: 0, link: { rttMs: 80, jitterMs: 60 } });
  const { ok } = await simulate(probeWith({ store: counted }), { players, room });
  // One frees the state of `setup` from what it may share, and one is for taking back the joins.
  expect([ok, copies]).toEqual([true, 2]);
});

test("the window is at most a second", () =>
  expect(simulate(probe, { room: { lateWindowFrames: 61 } })).rejects.toThrow(
    /lateWindowFrames must be an integer from 0 to 60/,
  ));
