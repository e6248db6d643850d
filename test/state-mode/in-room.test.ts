import { createCipheriv } from "node:crypto";
import { expect, test } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { SecureGenerator } from "../../src/modes/state/secure-random.ts";
import { defineGame } from "../../src/sim/index.ts";
import { checkpointOf } from "../../src/sim/math/random.ts";
import { links, simulate, syncTest, verifyReplay } from "../../src/testing/index.ts";
import { play, seated } from "../support/play.ts";

const gameOf = (step) =>
  defineGame({
    ...{ name: "dealer", version: 1, tickRate: 20, maxPlayers: 2, input: {} },
    setup: () => ({ inRoom: 0, elsewhere: 0, draws: [] }),
    step,
  });
const open = (game, rules = {}) => stateMode(game, { visibleTo: (state) => state, ...rules });
const counter = gameOf((state, ctx) => state[ctx.inRoom ? "inRoom" : "elsewhere"]++);
const dealer = gameOf((state, ctx) => {
  if (ctx.frame <= 2) state.draws.push(ctx.random.next(), Math.random());
  else state.last = ctx.random.int(1, 52);
});

test.each([
  ["false only in a page's prediction in state mode", open(counter), true],
  ["true everywhere in the default mode", counter, false],
])("ctx.inRoom is %s", (_, game, differs) =>
  play(
    (world) => {
      const { confirmed, predicted } = seated(world, { link: links.mobile }).room;
      expect(confirmed.state).toMatchObject({ inRoom: confirmed.frame, elsewhere: 0 });
      expect(predicted.state.elsewhere > 0).toBe(differs);
    },
    { game, room: { lateWindowFrames: 3 } },
  ),
);

/** ChaCha20's stream as OpenSSL computes it. */
function streamOf(key, words) {
  const bytes = Buffer.from(Uint32Array.of(...key, ...key).buffer);
  const stream = createCipheriv("chacha20", bytes, Buffer.alloc(16)).update(
    Buffer.alloc(4 * words),
  );
  return Array.from({ length: words }, (_, i) => stream.readUInt32LE(4 * i));
}

test("secure draws are ChaCha20's stream, less the four words that become the next key", () => {
  const key = checkpointOf("key");
  const generator = new SecureGenerator().restore(key);
  expect(generator.checkpoint).toEqual(key);
  const drawn = Array.from({ length: 60 }, () => generator.word());
  expect([...generator.checkpoint, ...drawn]).toEqual(streamOf(key, 64));
});

test("by default, ctx.random and Math.random draw from it, and the match replays", async () => {
  const game = open(dealer);
  const options = { seed: 9, faults: true, room: { lateWindowFrames: 3 } };
  const { problems, players, replay } = await simulate(game, options);
  expect(problems).toEqual([]);
  const first = streamOf(checkpointOf(9), 6);
  const second = streamOf(first.slice(0, 4), 6);
  expect(players[0].room.confirmed.state.draws.map((it) => it * 2 ** 32)).toEqual([
    ...first.slice(4),
    ...second.slice(4),
  ]);
  expect((await syncTest(game, { frames: 50 })).failure).toBeNull();
  const bytes = await replay();
  expect((await verifyReplay(game, bytes)).ok).toBe(true);
});

test.each([true, false])(
  "a match that began with secureRandom: %s keeps its generator under the other setting",
  async (secureRandom) => {
    const roller = gameOf((state, ctx) => state.draws.push(ctx.random.int(1, 1e9)));
    const [before, after] = [secureRandom, !secureRandom].map((it) =>
      open(roller, { secureRandom: it }),
    );
    const drawsOf = ({ players }) => players[0].room.confirmed.state.draws.slice(0, 80);
    const undisturbed = await simulate(before, { players: 1, durationMs: 5000 });
    const deployed = await play(
      (world) => {
        const player = seated(world);
        world.restart(0, after);
        player.refresh(after);
        world.run(2000);
        world.crash();
        world.run(3000);
      },
      { game: before },
    );
    expect(drawsOf(deployed)).toEqual(drawsOf(undisturbed));
    expect(drawsOf(deployed)).not.toEqual(drawsOf(await simulate(after, { players: 1 })));
    expect(deployed.logs.filter(({ level }) => level !== "info")).toEqual([]);
    expect(await verifyReplay(after, await deployed.replay())).toMatchObject({
      ok: true,
      firstFrame: 0,
      skippedFrames: 0,
    });
  },
);
