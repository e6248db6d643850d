import { links, simulate } from "rollroom/testing";
import { expect, test } from "vitest";
import game, { tidyName } from "../../examples/duel/game.ts";
import { runUntil } from "../support/play.ts";

/** Plays from "Go", with one player near the room and one far. */
async function fight(script) {
  const result = await simulate(game, {
    players: [20, 150].map((rttMs) => ({ link: { rttMs }, play: false })),
    script(world) {
      const [near, far] = world.players;
      const state = () => near.room.confirmed.state;
      runUntil(world, () => near.joined && far.joined && state().phase === "fight");
      script({ world, near, far, state });
    },
  });
  expect(result.problems).toEqual([]);
  return result;
}

function fireball(world, { room }, facing) {
  for (const input of [{ x: 0, y: 1 }, { x: facing }, { y: 0 }, { punch: true }, { x: 0 }]) {
    room.setInput(input);
    world.run(50);
  }
}

const healthOf = (state) => state().fighters.map(({ health }) => health);

test("a quarter circle throws a fireball, whose hit stops the fight, unless it is blocked", () =>
  fight(({ world, near, far, state }) => {
    far.room.setInput({ punch: true });
    world.run(600);
    expect(state().fighters[1].fireball).toBeNull();
    fireball(world, far, -1);
    runUntil(world, () => state().hitStopFrames);
    const { framesLeft } = state();
    world.run(100);
    expect([healthOf(state), state().framesLeft]).toEqual([[86, 100], framesLeft]);

    world.run(1000);
    far.room.setInput({ x: 1, y: 1 });
    fireball(world, near, 1);
    runUntil(world, () => state().fighters[1].action === "block");
    expect(healthOf(state)).toEqual([86, 100]);
  }));

test("two rounds win the match", async () => {
  const { ends, players } = await fight(({ world, far }) => {
    for (let left = 100; left-- && far.room.status !== "closed"; world.run(500)) {
      fireball(world, far, -1);
    }
  });
  expect(ends.map(({ result }) => result)).toEqual([{ winnerId: players[1].room.playerId }]);
  expect(players[0].room.confirmed.state.fighters.map(({ wins }) => wins)).toEqual([0, 2]);
});

test.each(["hide", "stall", "cut"])(
  "no health is lost to a %s, and the fight goes on after it",
  (fault) =>
    fight(({ world, near, far, state }) => {
      // From far enough that the fireball is still in the air when the pause comes.
      near.room.setInput({ x: -1 });
      world.run(1000);
      fireball(world, near, 1);
      far[fault](3000);
      world.run(2500);
      expect([state().awaitedId, healthOf(state)]).toEqual([far.room.playerId, [100, 100]]);
      runUntil(world, () => state().awaitedId === null);
      expect(state().resumeFrames).toBeGreaterThan(100);
      runUntil(world, () => healthOf(state)[1] < 100, 4000);
    }),
);

test("a player who stays away forfeits", async () => {
  const { ends, players } = await fight(({ world, far }) => {
    far.hide(40_000);
    world.run(30_000);
  });
  expect(ends.map(({ result }) => result)).toEqual([{ winnerId: players[0].room.playerId }]);
});

test("the sparring partner fights, and a bad link desyncs nothing", async () => {
  const { problems, players } = await simulate(game, {
    payload: { practice: true },
    players: [{ link: links.mobile }],
  });
  expect(problems).toEqual([]);
  expect(players[0].room.confirmed.state.fighters[0].health).toBeLessThan(100);
});

test("a name is trimmed and cut short, and never empty", () => {
  expect([" Ada\r\n", "🥋".repeat(20), " ", 7].map(tidyName)).toEqual([
    "Ada",
    "🥋".repeat(12),
    "Guest",
    "Guest",
  ]);
});
