import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeDownstream, ERROR, SNAPSHOT, WELCOME } from "../../src/protocol/downstream.ts";
import { identityOf } from "../../src/protocol/identity.ts";
import {
  encodeHello,
  encodeInput,
  encodeLeave,
  encodePing,
  encodeRepair,
  encodeSnapshotRequest,
} from "../../src/protocol/upstream.ts";
import { simulate } from "../../src/testing/index.ts";
import { probe, probeRules, probeWith } from "../support/games.ts";
import { damaged } from "../support/mutation.ts";
import { play, seated } from "../support/play.ts";

const hello = (changes = {}) =>
  encodeHello({
    ...identityOf(probe),
    ...{ role: "player", secret: "s".repeat(32), instance: "i", json: "{}" },
    ...{ attempt: 1, returning: false, epoch: 0, frame: 0, ...changes },
  });

/** A socket to the real room that sends whatever it is told to. */
function rawSocket(world, first?) {
  const socket = { unsent: 0, snapshots: 0, close() {}, unsentBytes: () => socket.unsent };
  socket.send = (bytes) => {
    const message = decodeDownstream(bytes);
    if (message.type === ERROR) socket.error = `${message.error.code}: ${message.error.message}`;
    if (message.type === SNAPSHOT && !message.chunksLeft) socket.snapshots++;
    if (message.type === WELCOME) socket.welcome = message.welcome;
  };
  socket.say = world.server.accept(socket).received;
  if (first) socket.say(first);
  world.run(50);
  return socket;
}

/** The rogue's seat is one more than the checkers know of, until it expires. */
async function withRogue(misbehave) {
  const script = (world) => {
    const honest = seated(world, { play: undefined });
    misbehave(world);
    world.run(12_000);
    expect(honest.events).toMatchObject({ status: ["connected"], late: [] });
  };
  const { problems } = await simulate(probe, { script, room: { graceMs: 1000 } });
  // Nor do they know of its inputs, of which a damaged one may happen to be sound.
  expect(problems.filter((problem) => !problem.startsWith("Nobody had"))).toEqual([]);
}

const input = (frame, changes = {}, lastFrame = 0) =>
  encodeInput({ frame, receivedFrame: 0, patch: [], commands: [], ...changes }, lastFrame);
const say = (json) => ({ index: 0, json });

test.each([
  ["a value out of range", (f) => [input(f, { patch: [129] })], /out of range/],
  ["a field too many", (f) => [input(f, { patch: Array(7).fill(1) })], /out of range/],
  ["a frame before the first", () => [input(-1)], /frame out of range/],
  ["a frame that goes back", (f) => [input(f), input(f - 1, {}, f)], /earlier frame/],
  ["a frame far ahead", (f) => [input(f + 250)], /ahead of the room/],
  [
    "an unknown command",
    (f) => [input(f, { commands: [{ index: 1, json: "1" }] })],
    /unknown command/,
  ],
  [
    "a command that the game refuses",
    (f) => [input(f, { commands: [say('"1"')] })],
    /^bad_command/,
  ],
  ["a number too large for JSON", (f) => [input(f, { commands: [say("1e999")] })], /not JSON/],
  [
    "a deeply nested command",
    (f) => [input(f, { commands: [say("[".repeat(999) + "]".repeat(999))] })],
    /nests deeper/,
  ],
  [
    "too many commands",
    (f) => [input(f, { commands: Array(9).fill(say("1")) })],
    /too many commands/,
  ],
  [
    "more inputs than frames",
    (f) => Array.from({ length: 500 }, (_, i) => input(f + 99, {}, i && f + 99)),
    /^rate_limited/,
  ],
  ["a flood of pings", () => Array(900).fill(encodePing(0)), /^rate_limited/],
  ["a flood of repairs", (f) => Array(13).fill(encodeRepair(f)), /^rate_limited/],
  ["a second hello", () => [hello()], /only once/],
])("%s closes that socket alone", (_, messages, error) =>
  withRogue((world) => {
    const rogue = rawSocket(world, hello());
    for (const message of messages(world.status().frame + 5)) rogue.say(message);
    expect(rogue.error).toMatch(error);
  }),
);

test("a seat is not had by its id, a guess at its secret, or a hello that was overtaken", () =>
  withRogue((world) => {
    expect(rawSocket(world, hello({ playerId: 1 })).error).toMatch(/no field "playerId"/);
    expect(rawSocket(world, hello({ returning: true })).error).toMatch(/^seat_expired/);
    const current = rawSocket(world, hello({ attempt: 3 }));
    expect(rawSocket(world, hello({ attempt: 2 })).error).toMatch(/^seat_replaced/);
    expect(rawSocket(world, hello({ instance: "older page", returning: true })).error).toMatch(
      /^seat_replaced/,
    );
    expect([current.welcome.playerId, current.error]).toEqual([2, undefined]);
  }));

test("sockets that never say hello take no seat, keep nobody out, and go after five seconds", () =>
  withRogue((world) => {
    const errors = [];
    for (let i = 0; i < 556; i++) {
      world.server.accept({
        send() {},
        close: (_, reason) => errors.push(reason),
        unsentBytes: () => 0,
      });
    }
    expect(seated(world).joined).toBe(true);
    world.run(3900);
    expect(errors).toEqual(Array(45).fill("server_full"));
    world.run(200);
    expect([errors.length, errors.at(-1), world.status().players.length]).toEqual([
      556,
      "timeout",
      2,
    ]);
  }));

test("a reader who acknowledges frames and lets them pile up is dropped", () =>
  withRogue((world) => {
    const rogue = rawSocket(world, hello({ role: "spectator" }));
    rogue.unsent = 2 << 20;
    rogue.say(encodePing(1e9));
    world.run(100);
    expect(rogue.error).toMatch(/^too_slow/);
  }));

test("mutated hellos and inputs never disturb a room", () =>
  withRogue((world) => {
    const sound = fc.constantFrom(
      hello({ role: "spectator" }),
      input(70, { patch: [1, 1, undefined, 5, 99], commands: [say("12")] }),
    );
    let attempt = 0;
    const property = fc.property(damaged(sound), fc.boolean(), (bytes, afterHello) => {
      rawSocket(world, afterHello ? hello({ attempt: ++attempt }) : undefined).say(bytes);
      expect(world.status().status).toBe("running");
    });
    fc.assert(property, { seed: 1, numRuns: 600 });
  }));

test("any JSON as a player's data is refused or played, and never stops the room", () =>
  withRogue((world) => {
    const odd = ['{"__proto__":{"a":1}}', '{"constructor":1,"toJSON":1}', '{"\\ud800":-0}', ""];
    const objects = fc.sample(fc.json({ stringUnit: "binary" }), { seed: 1, numRuns: 30 });
    for (const [i, json] of [...odd, ...objects.map((text) => `{"a":${text}}`)].entries()) {
      rawSocket(world, hello({ json, secret: `${i}`.padStart(32) })).say(encodeLeave());
      expect(world.status().status).toBe("running");
    }
  }));

test("sockets that take turns to ask for a large snapshot share it, and no backlog builds up", () => {
  const bulk = new Uint8Array(2 << 20);
  const game = probeWith({ setup: (ctx) => ({ ...probeRules.setup(ctx), bulk }) });
  return play(
    (world) => {
      const rogues = Array.from({ length: 30 }, () =>
        rawSocket(world, hello({ role: "spectator" })),
      );
      world.run(500);
      for (const rogue of rogues) {
        rogue.say(encodeSnapshotRequest());
        world.run(17);
      }
      world.run(500);
      expect(rogues.map(({ snapshots }) => snapshots)).toEqual(Array(30).fill(2));
    },
    { game, room: { hashEveryFrames: 60 } },
  );
});

test.each([
  ["its send buffer is full", (rogue) => Object.assign(rogue, { unsent: 3 << 20 }), 1e6],
  ["it has not got that far, on a host that hides the buffer", () => {}, 1],
])("a socket that asks for a second snapshot is too slow if %s", (_, stopReading, frame) =>
  withRogue((world) => {
    const rogue = rawSocket(world, hello({ role: "spectator" }));
    rogue.say(encodeRepair(frame));
    stopReading(rogue);
    rogue.say(encodeRepair(frame));
    expect(rogue.snapshots).toBe(2);
    expect(rogue.error).toMatch(/^too_slow/);
  }),
);
