import fc from "fast-check";
import { expect, test } from "vitest";
import { RollroomError } from "../../src/base/error.ts";
import * as down from "../../src/protocol/downstream.ts";
import { AheadOfDeploy, identityOf, isAheadOfDeploy } from "../../src/protocol/identity.ts";
import { decodeFromQueue } from "../../src/protocol/lobby.ts";
import * as up from "../../src/protocol/upstream.ts";
import { prepare } from "../../src/sim/game.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { probe } from "../support/games.ts";
import {
  answer,
  confirmation,
  early,
  frame,
  inputMessage,
  list,
  messageOf,
} from "../support/messages.ts";

await prepare(probe);

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1 });

test("frames and their answers come back as they were sent", () =>
  holds(list(frame), list(answer), list(early), (frames, answers, inputs) => {
    const shared = messageOf(frames);
    expect(down.decodeDownstream(shared)).toMatchObject({ frames, answers: [] });
    const answered = down.prefixFrames(shared, answers);
    expect(down.decodeDownstream(answered)).toMatchObject({ frames, answers });
    const whole = down.prefixFrames(shared, answers, down.encodeEarly(inputs));
    expect(down.decodeDownstream(whole)).toMatchObject({ frames, answers, early: inputs });
    const pong = { timeMs: -frames.length - 1, heldMs: 50 * answers.length };
    const ponged = down.prefixFrames(shared, answers, undefined, pong);
    expect(down.decodeDownstream(ponged)).toMatchObject({ frames, answers, pong });
  }));

test("inputs and confirmations come back as they were sent, after any frame", () =>
  holds(inputMessage, confirmation, early, fc.nat(), (input, progress, passedOn, last) => {
    const read = (bytes) => up.decodeUpstream(bytes, last);
    expect(read(up.encodeInput(input, last))).toEqual({ type: up.INPUT, ...input });
    expect(read(up.encodeConfirm(progress, last))).toEqual({ type: up.CONFIRM, ...progress });
    expect(down.decodeDownstream(down.encodeEarly([passedOn])).early).toMatchObject([passedOn]);
  }));

test("a flag that a message does not have is refused", () => {
  expect(() => up.decodeUpstream(Uint8Array.of(up.LEAVE | 0x10), 0)).toThrow(/unknown message/);
  expect(() => down.decodeDownstream(Uint8Array.of(down.PONG | 0x10, 0))).toThrow(/unknown/);
});

test("whether a page waits for a deploy does not depend on an error's words", () => {
  const waits = (error) =>
    [down.decodeDownstream, decodeFromQueue].map((decode) =>
      isAheadOfDeploy(decode(down.encodeError(error)).error),
    );
  expect(waits(new AheadOfDeploy("version_mismatch", "Bientôt."))).toEqual([true, true]);
  expect(waits(new RollroomError("kicked", "Deploy the server."))).toEqual([false, false]);
});

test("a frame in which nothing happened is six bytes", () => {
  expect([...down.encodeFrame({ record: emptyRecord(), hash: 0x04030201 })]).toEqual([
    3, 1, 1, 2, 3, 4,
  ]);
});

test("a hello whose data is not JSON is refused at the door, so a relay never speaks for others with it", () => {
  const hello = up.encodeHello({
    ...identityOf(probe),
    ...{ role: "spectator", secret: "s".repeat(32), instance: "i", json: "{" },
    ...{ attempt: 1, returning: false, epoch: 0, frame: 0 },
  });
  expect(() => up.decodeUpstream(hello, 0)).toThrow(/not JSON/);
});
