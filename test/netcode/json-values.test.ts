import { Quaternion, Vector3 } from "three";
import { expect, test } from "vitest";
import { defineGame } from "../../src/sim/index.ts";
import { play, seated } from "../support/play.ts";

const game = defineGame({
  ...{ name: "post", version: 1, tickRate: 20, maxPlayers: 2, input: {} },
  commands: { post: (data) => data },
  setup: () => [],
  onCommand: (state, _, { data }) => state.push(data),
  step() {},
});

test("a command carries an engine's vector, and all else that JSON.stringify does", () =>
  play(
    (world) => {
      const { room } = seated(world);
      room.send("post", new Vector3(1, 2, 3));
      room.send("post", { turn: new Quaternion(), path: [Float32Array.of(4, 5)], at: new Date(0) });
      room.send("post", Object.assign(new Vector3(), { onChange() {} }));
      world.run(500);
      expect(room.confirmed.state).toStrictEqual([
        { x: 1, y: 2, z: 3 },
        { turn: [0, 0, 0, 1], path: [{ 0: 4, 1: 5 }], at: "1970-01-01T00:00:00.000Z" },
        { x: 0, y: 0, z: 0 },
      ]);
    },
    { game },
  ));

test("what JSON would lose is refused with its path, also inside an instance", () =>
  play(
    (world) => {
      const { room } = seated(world);
      const lost = [NaN, 1n, new Map([[1, 2]]), new Set([1]), /a/, { toJSON: () => Infinity }];
      for (const y of lost) {
        expect(() => room.send("post", new Vector3(0, y, 0))).toThrow(/^post.y is not JSON/);
      }
      expect(() => room.send("post", { done() {} })).toThrow(/^post.done is not JSON/);
    },
    { game },
  ));
