import { expect, test } from "vitest";
import { checkHint } from "../../src/server/http/hint-request.ts";
import { links } from "../../src/testing/index.ts";
import { play, seated } from "../support/play.ts";

const hintOf = (world, text, lastsFrames = 300, frameObserved = world.status().frame) => ({
  channel: "commentary",
  matchId: "simulated",
  frameObserved,
  producer: "test",
  determinism: "ignored_by_rollback",
  expiresAtFrame: frameObserved + lastsFrames,
  payloadHash: `sha256:${text}`,
  payload: text,
});

function listening(world, options) {
  const player = seated(world, options);
  player.heard = [];
  player.room.on("hint", ({ payload }) => player.heard.push(payload));
  return player;
}

test("every frame has the same hash with hints present, absent, delayed, reordered, or cut off", async () => {
  const texts = Array.from({ length: 20 }, (_, i) => `line ${i}`);
  const run = async (lines, { agoFrames = 0, untilMs = Infinity } = {}) => {
    const hashes = [];
    const heard = [];
    await play((world) => {
      const [first] = [1, 2, 3].map(() => world.join({ link: { rttMs: 80 } }));
      first.room.on("confirmed", ({ frame, hash }) => frame <= 600 && hashes.push(hash));
      first.room.on("hint", ({ payload }) => heard.push(payload));
      world.run(2000);
      for (let i = 0; i < texts.length; i++) {
        const observed = world.status().frame - agoFrames;
        if (lines[i] && world.timeMs < untilMs)
          world.sendHint(hintOf(world, lines[i], 300, observed));
        world.run(450);
      }
    });
    return { hashes, heard };
  };
  const absent = await run([]);
  const reversed = texts.toReversed();
  expect([absent.heard, absent.hashes.length > 590]).toEqual([[], true]);
  expect(await run(texts)).toEqual({ hashes: absent.hashes, heard: texts });
  expect(await run(texts, { agoFrames: 100 })).toEqual({ hashes: absent.hashes, heard: texts });
  expect(await run(reversed)).toEqual({ hashes: absent.hashes, heard: reversed });
  expect(await run(texts, { untilMs: 4000 })).toEqual({
    hashes: absent.hashes,
    heard: texts.slice(0, 5),
  });
});

test("a hint is heard once, by those who come while it lives, also across a reconnect", () =>
  play((world) => {
    const early = listening(world, { link: links.wifi });
    expect(world.sendHint(hintOf(world, "a"))).toBe("accepted");
    expect(world.sendHint(hintOf(world, "a"))).toBe("duplicate");
    const heardByLate = [];
    world.join({ play: false }).room.on("hint", ({ payload }) => heardByLate.push(payload));
    world.run(500);
    early.cut();
    world.run(5000);
    expect([early.heard, heardByLate]).toEqual([["a"], ["a"]]);
    expect(world.sendHint(hintOf(world, "a"))).toBe("accepted");
    world.run(1000);
    expect(early.heard).toEqual(["a", "a"]);
  }));

test("an expired hint is dropped at the room, or at the client if it expires on the way", () =>
  play((world) => {
    const player = listening(world);
    const { frame } = world.status();
    expect(world.sendHint(hintOf(world, "old", 10, frame - 11))).toBe("expired");
    player.stall(800);
    world.sendHint(hintOf(world, "brief", 20));
    world.sendHint(hintOf(world, "lasting"));
    world.run(1500);
    expect(player.heard).toEqual(["lasting"]);
    expect(() => world.sendHint(hintOf(world, "seer", 9, world.status().frame + 1))).toThrow(
      /has committed only/,
    );
  }));

test("a delayed spectator hears a hint no sooner than its frame", () =>
  play(
    (world) => {
      seated(world);
      world.run(4000);
      const spectator = listening(world, { spectate: true });
      world.sendHint(hintOf(world, "goal", 30));
      world.run(2800);
      expect(spectator.heard).toEqual([]);
      world.run(400);
      expect(spectator.heard).toEqual(["goal"]);
    },
    { room: { spectatorDelayMs: 3000 } },
  ));

test("a flood of hints is shed, and a client that lags is sent none", () =>
  play((world) => {
    const [quick, slow] = [listening(world), listening(world)];
    slow.stall(3000);
    world.run(2000);
    const inFlight = slow.connection.down.bytesInFlight;
    const answers = Array.from({ length: 200 }, (_, i) =>
      world.sendHint(hintOf(world, `${i}`, 30)),
    );
    world.run(500);
    expect(answers).toEqual([...Array(60).fill("accepted"), ...Array(140).fill("shed")]);
    expect(slow.connection.down.bytesInFlight - inFlight).toBeLessThan(300);
    world.run(2000);
    expect([quick.heard.length, slow.heard.length]).toEqual([60, 0]);
  }));

test("a long delay holds more hints than can be live at once", () =>
  play(
    (world) => {
      const spectator = world.join({ spectate: true });
      const heard = [];
      spectator.room.on("hint", ({ payload }) => heard.push(payload));
      world.run(100);
      for (let line = 0; line < 120; line++) {
        world.sendHint(hintOf(world, `${line}`, 30));
        world.run(300);
      }
      world.run(30_000);
      expect(heard).toHaveLength(120);
    },
    { room: { spectatorDelayMs: 30_000 } },
  ));

test.each(["determinism", "payloadHash"])("a %s that is no string is a bad hint", (field) => {
  const hint = { ...hintOf(undefined, "0".repeat(64), 1, 0), [field]: { toString: 1 } };
  return expect(checkHint(hint, "simulated")).rejects.toMatchObject({
    code: "bad_hint",
    message: expect.stringContaining(`hint.${field} must be`),
  });
});
