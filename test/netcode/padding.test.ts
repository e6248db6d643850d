import { expect, test } from "vitest";
import { z } from "zod";
import { trimJson } from "../../src/room/trim.ts";
import { prepare } from "../../src/sim/game.ts";
import { probe, probeWith } from "../support/games.ts";
import { play, seated } from "../support/play.ts";

const pad = "x".repeat(3000);

test("what a parser discards of a command, a join or an event reaches no one", () => {
  const named = z.object({ name: z.string() });
  return play(
    (world) => {
      const other = seated(world);
      const records = [];
      other.client.onCommit = ({ record }) => records.push(record);
      const sender = seated(world, { data: { name: "Eve", pad } });
      sender.room.send("say", { name: "hi", pad });
      const event = { name: "gift", data: { name: "gold", pad }, key: "once" };
      const { frame } = world.sendEvent(event);
      world.run(1000);
      const carried = records.flatMap((it) => [...it.joins, ...it.events, ...it.commands]);
      expect(carried.map(({ json }) => json).sort()).toEqual(
        ["Eve", "gold", "hi"].map((name) => `{"name":"${name}"}`),
      );
      world.crash();
      expect(world.sendEvent(event)).toEqual({ frame, duplicate: true });
    },
    {
      game: probeWith({
        playerData: named.partial(),
        commands: { say: named },
        events: { gift: named },
      }),
    },
  );
});

class Sealed {
  #value;
  constructor(value) {
    this.#value = value;
  }
  get value() {
    return this.#value;
  }
}

test.each([
  ["keeps nothing", () => undefined, pad, undefined],
  ["cuts a text", (text) => text.slice(0, 3), pad, "xxx"],
  ["fills in a default", z.object({ a: z.string().default(pad) }), { b: 1 }, {}],
  ["converts", ({ n }) => ({ n: n * 2 }), { n: 4, pad }, { n: 4 }],
  [
    "renames",
    ({ a }) => ({ b: a.c, d: a.e }),
    { a: { c: 1, e: [2], pad } },
    { a: { c: 1, e: [2] } },
  ],
  ["renames and cuts", ({ a }) => [a.slice(0, 2)], { a: pad }, { a: "xxxxxx" }],
  ["reads a pair", ([x, y]) => new Map([[x, y]]), [1, 2, pad], [1, 2]],
  ["drops by spreading", ({ pad: _, ...rest }) => rest, { a: 1, pad }, { a: 1 }],
  ["only asks for a key", (it) => "a" in Object(it), { a: 1 }, { a: 1 }],
  ["hides what it keeps", (it) => new Sealed(it), { a: 1 }, { a: 1 }],
])("a parser that %s is left just what gives the same value", async (_, parser, sent, kept) => {
  await prepare(probe);
  expect(trimJson(probe, parser, JSON.stringify(sent))).toBe(JSON.stringify(kept) ?? "");
});
