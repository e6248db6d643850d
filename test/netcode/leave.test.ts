import { describe, expect, test } from "vitest";
import { plain } from "../../src/sim/index.ts";
import { openProbeWith, probeWith } from "../support/games.ts";
import { play, seated } from "../support/play.ts";

/** A part that stands for Wasm memory: it counts as live until it is freed, and is no use after. */
function tracked(gameWith) {
  const live = new Set();
  class Memory {
    constructor() {
      live.add(this);
    }
  }
  const use = (memory) => {
    if (!live.has(memory)) throw new Error("The memory was freed.");
  };
  const part = {
    type: Memory,
    copy(memory, spare) {
      use(memory);
      return spare ?? new Memory();
    },
    hash: (memory) => use(memory) ?? 0,
    write: (_, memory) => use(memory),
    read: () => new Memory(),
    dispose: (memory) => use(memory) ?? live.delete(memory),
  };
  const { setup } = probeWith();
  const game = gameWith({
    store: plain({ parts: { part } }),
    setup: (ctx) => ({ ...setup(ctx), memory: new Memory() }),
  });
  return { game, live };
}

describe.each([
  ["the default mode", probeWith],
  ["state mode", openProbeWith],
])("in %s, leaving frees all that the client held", (_, gameWith) => {
  test.each([
    ["in play", (_, room) => room.leave()],
    ["from a listener", (_, room) => room.on("confirmed", () => room.leave())],
    [
      "twice, after the room has closed",
      (world, room) => {
        world.server.call({ name: "delete", argument: null });
        world.run(100);
        expect(room.status).toBe("closed");
        room.leave();
        room.leave();
      },
      [/room_deleted/],
    ],
  ])("%s", (_, leave, expected = []) => {
    const { game, live } = tracked(gameWith);
    return play(
      (world) => {
        const player = seated(world);
        const { room } = player;
        room.setInput({ x: 1 });
        world.run(200);
        room.view();
        leave(world, room);
        world.run(100);
        world.restart(1e9);
        expect(live.size).toBe(0);
        // A page's loop may draw on, and what is plain data is still there.
        expect(player.self(room.view()).x).toBeGreaterThan(5);
        expect(player.self().x).toBeGreaterThan(5);
        expect(room.predicted.frame).toBe(room.confirmed.frame);
      },
      { game, expected, room: { lateWindowFrames: 4 } },
    );
  });
});
