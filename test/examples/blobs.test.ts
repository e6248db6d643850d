import { simulate } from "rollroom/testing";
import { expect, test } from "vitest";
import game from "../../examples/blobs/game.ts";
import { parseChat, parsePlayer } from "../../examples/blobs/rules/parsers.ts";
import {
  cellsOf,
  distance,
  massOf,
  PELLETS,
  SIGHT,
  sightOf,
} from "../../examples/blobs/rules/world.ts";

test("a player splits and grazes among bots, and is shown only what is near", async () => {
  const { problems } = await simulate(game, {
    link: { rttMs: 100 },
    script(world) {
      const { room } = world.join({ play: false, data: { name: " Ada\r\n" } });
      world.run(500);
      const own = () => cellsOf(room.confirmed.state, room.playerId);
      const [massBefore, { x, y }] = [massOf(own()), own()[0]];
      room.setInput({ aim: Math.atan2(2500 - y, 2500 - x), split: true });
      world.run(2500);
      expect(own()).toHaveLength(2);
      expect(massOf(own())).toBeGreaterThan(massBefore);

      const view = room.view();
      const sight = sightOf(view, room.playerId);
      const within = ({ food }, reach) =>
        [...food].filter(([, it]) => distance(sight, it) < reach).length;
      expect(room.confirmed.state.food.size).toBe(PELLETS);
      expect(within(view, SIGHT - 50)).toBe(within(room.predicted.state, SIGHT - 50));
      expect(within(view, 1.5 * SIGHT)).toBe(view.food.size);
      expect(view.names.size).toBe(80);
      expect(view.names.get(room.playerId)).toBe("Ada");
      const masses = view.board.map(({ mass }) => mass);
      expect(masses).toHaveLength(10);
      expect(masses).toEqual(masses.toSorted((a, b) => b - a));
    },
  });
  expect(problems).toEqual([]);
});

test("names and chat are one short line that cannot turn the text around it", () => {
  expect(parsePlayer({ name: `\ufeff\u202e${"😀".repeat(20)}` })).toEqual({
    name: "😀".repeat(14),
  });
  expect(parsePlayer({})).toEqual({ name: "" });
  expect(parseChat(" good\r\n\tgame ")).toBe("good game");
  expect(() => parseChat(" \n")).toThrow("must not be empty");
  expect(() => parsePlayer({ name: 7 })).toThrow("must be a string");
});
