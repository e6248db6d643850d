import { describe, expect, onTestFinished, test, vi } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { playReplay } from "../../src/page/replay/index.ts";
import { probe } from "../support/games.ts";
import { play, seated } from "../support/play.ts";
import { rangeGame, shoot } from "../support/shooting-range.ts";

async function open(game, bytes, options) {
  const player = await playReplay(game, bytes, { paused: true, ...options });
  onTestFinished(() => player.close());
  return player;
}

/** The shooter, who joins last, cannot see player 2. */
const foggy = (game) =>
  stateMode(game, {
    visibleTo: (state, player) => ({
      ...state,
      runners: new Map([...state.runners].filter(([id]) => id !== 2 || player?.id === 2)),
    }),
    effectVisibleTo: (_, player) => player?.id === 1,
  });

describe.each([
  ["the default mode", (game) => game, 1],
  ["state mode", foggy, 0],
])("in %s", (_, inMode, effectsHeard) => {
  test("the frame of each shot shows what the shooter drew, by a seek, a step back or playing", async () => {
    const game = inMode(rangeGame({ tickRate: 30 }));
    const drawn = [];
    let playerId;
    const fired = ({ room }, _, runners) => {
      playerId = room.playerId;
      drawn.push(runners);
    };
    const targets = [{ rttMs: 10 }, { rttMs: 60 }];
    const { replay } = await shoot(game, { link: { rttMs: 150 }, targets, forMs: 3000, fired });
    const player = await open(game, await replay(), { playerId });
    const expectPicture = (runners) =>
      expect([...player.view().runners]).toEqual(
        [...runners].map(([id, { x, y }]) => [id, { x, y: expect.closeTo(y, -0.3) }]),
      );
    const shotFrames = [];
    while (player.frame < player.lastFrame) {
      await player.step();
      if (player.players.some(({ input }) => input.fire)) {
        expectPicture(drawn[shotFrames.push(player.frame) - 1]);
      }
    }
    expect([shotFrames.length > 5, shotFrames.length]).toEqual([true, drawn.length]);

    await player.seek(shotFrames[3] + 2);
    await Promise.all([player.step(-1), player.step(-1)]);
    expect([player.frame, player.playerId]).toEqual([shotFrames[3], playerId]);
    expectPicture(drawn[3]);

    await player.watchAs(null);
    expect([player.playerId, player.view().runners]).toEqual([null, player.state.runners]);
    await player.watchAs(playerId);
    let nowMs = performance.now();
    const clock = vi.spyOn(performance, "now").mockImplementation(() => nowMs);
    onTestFinished(() => clock.mockRestore());
    const heard = [];
    player.onEffect("hit", { play: (hit) => heard.push(hit) });
    player.view();
    player.paused = false;
    for (let frame = player.frame; frame < shotFrames[4]; frame++) {
      nowMs += 1000 / 30 - 1e-6;
      player.view();
    }
    expectPicture(drawn[4]);
    expect(heard.length).toBe(effectsHeard);
  });
});

test("each frame has its players, their inputs and their commands, also where a segment starts", async () => {
  const game = { ...probe, tickRate: 10 };
  const { replay } = await play(
    (world) => {
      const { room } = seated(world, { data: { name: "Ada" } });
      for (let said = 0; said < 680; said++) {
        room.setInput({ gear: 1 + (said % 5) });
        room.send("say", said);
        world.run(100);
      }
    },
    { game },
  );
  const player = await open(game, await replay(), { frame: 680 });
  // The recording takes a snapshot after about a minute.
  for (let said = player.commands[0].data; player.frame > 590; said--) {
    expect(player.commands).toEqual([{ playerId: 1, name: "say", data: said }]);
    expect(player.players).toMatchObject([
      { id: 1, data: { name: "Ada" }, input: { gear: 1 + (said % 5) } },
    ]);
    await player.step(-1);
  }
  await expect(player.watchAs("1")).rejects.toThrow(/a player's id, or null/);
});
