import { expect, test, vi } from "vitest";
import { Writer } from "../../src/base/bytes.ts";
import { Client } from "../../src/client-sdk/client.ts";
import { stateMode } from "../../src/modes/state/index.ts";
import { probe } from "../support/games.ts";
import { logged, play, seated } from "../support/play.ts";
import { readable, secretsGame } from "../support/secrets.ts";

const CODE = 987_654_321;
const TEXTS = ["in the payload", "in a deck", "in a command", "whispered", "in an event"];

/** Which of the planted secrets reached a rival, a late joiner and a spectator. */
async function leaks(game, room) {
  const receive = vi.spyOn(Client.prototype, "receive");
  const checkpoints = [];
  let spies;
  await play(
    (world) => {
      world.checkers.push({
        committed: ({ simulation }) => checkpoints.push(simulation.checkpoint),
      });
      spies = [seated(world), world.join({ spectate: true })];
      const owner = seated(world, { data: { deck: "in a deck" }, inputDelayFrames: 5 });
      spies.push(world.join({ play: false, joinAfterMs: 1500 }));
      owner.stall(300);
      owner.room.setInput({ code: CODE });
      owner.room.send("note", "in a command");
      world.sendEvent({ name: "deal", data: "in an event" });
      world.run(2500);
      spies[0].cut();
      world.run(500);
      world.crash();
      world.run(2500);
      expect(owner.room.confirmed.state.hands.get(2)).toEqual({
        deck: "in a deck",
        code: CODE,
        notes: ["in a command"],
      });
      if (game.mode.hidesState) expect(JSON.stringify(world.status())).not.toContain("in a");
    },
    { game, room, payload: { vault: "in the payload", map: "desert" } },
  );
  const patterns = {
    ...Object.fromEntries(TEXTS.map((text) => [text, [text]])),
    input: [new Writer().int(CODE).finish(), new Writer().uint(16 * CODE).finish()],
    random: checkpoints.flatMap((words) => words.map((word) => new Writer().u32(word).finish())),
  };
  const found = spies.map(({ client }) => {
    const bytes = readable(
      receive.mock.calls.filter((_, i) => receive.mock.contexts[i] === client).map(([it]) => it),
    );
    expect(bytes.includes("desert")).toBe(true);
    return Object.keys(patterns).filter((name) => patterns[name].some((it) => bytes.includes(it)));
  });
  receive.mockRestore();
  return found;
}

test.each([{}, { lateWindowFrames: 15, sendRateHz: 10, spectatorDelayMs: 500 }])(
  "no byte that a client receives holds another's secret: %o",
  async (room) => {
    expect(await leaks(secretsGame(), room)).toEqual([[], [], []]);
  },
);

test("the same search finds each secret when nothing is filtered, and the default mode's generator", async () => {
  expect((await leaks(secretsGame(true), {}))[0]).toEqual([...TEXTS, "input"]);
  const inputsMode = { ...secretsGame(), mode: probe.mode };
  const found = await leaks(inputsMode, {});
  expect(found[0]).toEqual(expect.arrayContaining(["input", "random"]));
});

test("what the game throws goes to the log, and not to the players", () =>
  play(
    (world) => {
      const [rival, owner] = [seated(world), seated(world, { maxPredictionFrames: 0 })];
      owner.room.send("note", "throw a secret");
      world.run(500);
      expect(rival.room.error.message).toMatch(
        /^The game threw on frame \d+. The server's log has the cause.$/,
      );
      expect(logged(world, "game_error")[0].message).toContain("throw a secret");
    },
    { game: secretsGame(), expected: [/game_error/, /game_error/] },
  ));

test("a page in the other mode is refused, and a filter that is missing is an error", async () => {
  const inputsMode = { ...secretsGame(), mode: probe.mode };
  await play(
    (world) => {
      const player = seated(world);
      player.refresh(inputsMode);
      world.run(100);
    },
    { game: secretsGame(), expected: [/input_mismatch/] },
  );
  expect(() => stateMode(probe, { visibleTo: (state) => state })).toThrow(
    /effectVisibleTo must be a function, since the game has effects/,
  );
  expect(() => stateMode(probe, {})).toThrow(/visibleTo must be a function/);
});
