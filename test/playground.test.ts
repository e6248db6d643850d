// How the playground merges what its panes record, and where it sends them. test/browser/playground.test.ts has the rest.
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { Recording } from "../src/playground/panel/recording.ts";
import { Redirect } from "../src/playground/probe/redirect.ts";

const LAST_FRAME = 400;
const snapshotAt = (frame, epoch = 1) => ({ epoch, frame, snapshot: Uint8Array.of(0), frames: [] });

/** What a pane sends that is in the room between two frames. Each frame's bytes name it. */
function messagesOf([from, to], epoch = 1) {
  const messages = [];
  for (let frame = from; frame <= to; frame++) {
    const frames = [Uint16Array.of(epoch, frame)];
    if (frame > from) messages.push((it) => it.addFrames(epoch, frame - 1, frames));
    if ((frame - from) % 120 === 0) messages.push((it) => it.addSegment(snapshotAt(frame, epoch)));
  }
  return messages;
}

/** The epoch and frame in the bytes that lead to `wanted`, if it has those. */
function recordOf(recording, wanted) {
  const { segment, frame } = recording.find(wanted);
  const bytes = frame === wanted ? segment.frames[frame - segment.frame - 1] : undefined;
  return bytes && [...bytes];
}

test("every frame that any pane saw is kept once, in whatever order the panes are heard", () => {
  const aFrame = fc.integer({ min: 0, max: LAST_FRAME });
  const stay = fc.tuple(aFrame, aFrame).map((ends) => ends.sort((a, b) => a - b));
  const turns = fc.infiniteStream(fc.tuple(fc.nat(), fc.integer({ min: 1, max: 150 })));
  fc.assert(
    fc.property(fc.array(stay, { minLength: 1, maxLength: 4 }), turns, (stays, order) => {
      const recording = new Recording();
      let panes = stays.map((it) => messagesOf(it));
      while (panes.length) {
        const [pane, count] = order.next().value;
        for (const send of panes[pane % panes.length].splice(0, count)) send(recording);
        panes = panes.filter(({ length }) => length);
      }
      const [first, last] = [Math.min(...stays.flat()), Math.max(...stays.flat())];
      const frames = Array.from({ length: last - first }, (_, i) => first + 1 + i);
      const wasSeen = (frame) => stays.some(([from, to]) => from < frame && frame <= to);
      expect(frames.map((it) => recordOf(recording, it))).toEqual(
        frames.map((it) => (wasSeen(it) ? [1, it] : undefined)),
      );
      expect(recording.missingFrames).toBe(frames.filter((it) => !wasSeen(it)).length);
    }),
  );
});

test("a restored room's frames replace those that it undid, which a slow pane cannot bring back", () => {
  const recording = new Recording();
  const sent = [messagesOf([0, 300]), messagesOf([200, 220], 2), messagesOf([100, 300])];
  for (const send of sent.flat()) send(recording);
  expect([recording.lastFrame, recordOf(recording, 200), recordOf(recording, 201)]).toEqual([
    220,
    [1, 200],
    [2, 201],
  ]);
  recording.forgetBefore(2);
  expect([recording.firstFrame, recording.missingFrames]).toEqual([200, 0]);
});

test("a page is redirected until it has got into a room, and then goes where it likes", async () => {
  vi.stubGlobal("window", globalThis).stubGlobal("fetch", fetch);
  onTestFinished(() => vi.unstubAllGlobals());
  const redirect = new Redirect(async () => "shared");
  const roomFor = (roomId) => redirect.join({ roomId }, async (given) => given.roomId);
  const refuse = () => Promise.reject(new Error("no seat"));
  await expect(redirect.join({ roomId: "expired" }, refuse)).rejects.toThrow("no seat");
  expect([await roomFor(" Found"), await roomFor("rematch"), await roomFor("found")]).toEqual([
    "shared",
    "rematch",
    "shared",
  ]);
});
