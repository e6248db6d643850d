import fc from "fast-check";
import { expect, test } from "vitest";
import { concat } from "../../src/base/bytes.ts";
import * as down from "../../src/protocol/downstream.ts";
import { identityOf } from "../../src/protocol/identity.ts";
import * as up from "../../src/protocol/upstream.ts";
import { prepare } from "../../src/sim/game.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { probe } from "../support/games.ts";
import { frame, inputMessage, list } from "../support/messages.ts";

await prepare(probe);

test("frames and inputs come back as they were sent", () => {
  fc.assert(
    fc.property(list(frame), inputMessage, (frames, input) => {
      expect([...down.decodeDownstream(concat(frames.map(down.encodeFrame)))]).toMatchObject(
        frames,
      );
      expect(up.decodeUpstream(up.encodeInput(input))).toEqual({ type: up.INPUT, ...input });
    }),
    { seed: 1 },
  );
});

test("a frame in which nothing happened is six bytes", () => {
  expect([...down.encodeFrame({ record: emptyRecord(), hash: 0x04030201 })]).toEqual([
    3, 1, 1, 2, 3, 4,
  ]);
});

test("a hello whose data is not JSON is refused at the door, so a relay never speaks for others with it", () => {
  const hello = up.encodeHello({
    ...identityOf(probe),
    ...{ role: "spectator", mode: "inputs", secret: "s".repeat(32), instance: "i", json: "{" },
    ...{ attempt: 1, returning: false, epoch: 0, frame: 0 },
  });
  expect(() => up.decodeUpstream(hello)).toThrow(/not JSON/);
});
