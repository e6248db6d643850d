import { simulate } from "rollroom/testing";
import { expect, test } from "vitest";
import game, { HEIGHT, MOTES, WIDTH } from "../../examples/swarm/game.ts";

const held = ({ swarm: { motes } }, slot) =>
  motes.columns.owner.reduce((sum, owner) => sum + +(owner === slot + 1), 0);

test("a late joiner gets the swarm, blasts another's motes away, and a leaver's go wild", async () => {
  const { problems } = await simulate(game, {
    link: { rttMs: 40 },
    script(world) {
      const first = world.join({ play: false });
      world.run(500);
      first.room.setInput({ x: 1, y: -0.4 });
      const late = world.join({ play: false });
      world.run(1200);
      first.room.setInput({ x: 0, y: 0 });
      const before = held(late.room.confirmed.state, 0);
      expect(before).toBeGreaterThan(500);
      expect(late.room.confirmed.state.beacons[0].motes).toBe(before);

      late.room.setInput({ x: -1 });
      world.run(900);
      expect(first.stats.rollbacks).toBeGreaterThan(0);
      const bytes = late.stats.bytesReceived;
      world.run(1200);
      expect(late.stats.bytesReceived - bytes).toBeLessThan(1000);

      late.room.setInput({ x: 0, blast: true });
      const beforeBlast = held(late.room.confirmed.state, 0);
      world.run(400);
      expect(held(late.room.confirmed.state, 0)).toBeLessThan(beforeBlast / 2);

      first.room.leave();
      world.run(150);
      const { state } = late.room.confirmed;
      expect(held(state, 0)).toBe(0);
      expect(state.swarm.motes.count).toBe(MOTES);
      const { x, y } = state.swarm.motes.columns;
      expect(x.every((it, i) => it >= 0 && it <= WIDTH && y[i] >= 0 && y[i] <= HEIGHT)).toBe(true);
    },
  });
  expect(problems).toEqual([]);
});
