import { describe, expect, test } from "vitest";
import { MAX_PENDING_REQUESTS } from "../../src/protocol/limits.ts";
import { readBatch } from "../../src/storage/frames.ts";
import { links, syncTest, verifyReplay } from "../../src/testing/index.ts";
import { openProbeWith, probeRules, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";
import { readable } from "../support/secrets.ts";

const [THROWS, WINS] = [666, 999];

/** Refuses a negative number, after it has done all that a hook can do. */
const RULES = {
  tickRate: 30,
  onCommand(state, player, command, ctx) {
    probeRules.onCommand(state, player, command, ctx);
    if (command.data === THROWS) throw new Error("the secret is 42");
    if (command.data === WINS) ctx.end(player.id);
    if (command.data >= 0) return;
    state.noise = Math.random();
    ctx.emit("tapped", { id: 0, count: -1 });
    ctx.kick(1);
    ctx.end("spoilt");
    ctx.refuse(`No ${command.data} for you.`);
  },
};
const game = probeWith(RULES);

/** Resolves to the frame, or to the error's code and message. */
const ask = ({ room }, data, options?) =>
  room.request("say", data, options).then(
    ({ frame }) => frame,
    ({ code, message }) => `${code}: ${message}`,
  );
const waiting = ({ client }) => client.parts[0].requests.pending.length;
/** All that the player is sent from now on. */
function overhear(world, player) {
  const messages = [];
  const { client } = player;
  const { receive } = client;
  client.receive = (bytes, nowMs) => messages.push(bytes) && receive.call(client, bytes, nowMs);
  player.cut();
  world.run(2000);
  return messages;
}

const errorsIn = ({ logs }) => logs.filter(({ level }) => level === "error");
const aFrame = expect.any(Number);
const upTo = (count) => Array.from({ length: count }, (_, i) => i + 1);

describe.each([
  ["the default mode", probeWith, 0, "websocket"],
  ["the default mode with a late window and datagrams", probeWith, 15, "webtransport"],
  ["state mode", openProbeWith, 0, "websocket"],
  ["state mode with a late window and datagrams", openProbeWith, 15, "webtransport"],
])("in %s", (mode, gameWith, lateWindowFrames, transport) => {
  const options = { game: gameWith(RULES), link: links.wifi, room: { lateWindowFrames } };

  test("a request is predicted, and resolves once the confirmed state holds it", async () => {
    let answer;
    await play((world) => {
      const ada = seated(world, { transport, link: { rttMs: 200 } });
      answer = ask(ada, 7);
      world.run(80);
      expect([ada.self(ada.room.predicted.state).said, ada.self().said]).toEqual([[7], []]);
      runUntil(world, () => !waiting(ada));
      expect(ada.self().said).toEqual([7]);
    }, options);
    expect(await answer).toEqual(aFrame);
  });

  test("a refusal undoes its hook, logs nothing, and reaches its sender alone", async () => {
    let answers;
    const result = await play((world) => {
      const [other, ada] = [seated(world), seated(world, { transport })];
      const [toOther, toAda] = [other, ada].map((player) => overhear(world, player));
      answers = [1, -2, 3].map((data) => ask(ada, data));
      ada.room.send("say", -4);
      world.run(70);
      expect(ada.self(ada.room.predicted.state).said).toEqual([1, 3]);
      world.run(1500);
      expect(ada.self(other.room.confirmed.state).said).toEqual([1, 3]);
      expect(ada.events.dropped.flatMap((it) => it.commands)).toEqual([{ name: "say", data: -4 }]);
      expect([...ada.events.error, ...ada.events.end, other.room.error]).toEqual([null]);
      expect([toAda, toOther].map((it) => readable(it).includes("for you"))).toEqual([true, false]);
    }, options);
    expect(await Promise.all(answers)).toEqual([aFrame, "refused: No -2 for you.", aFrame]);
    expect(errorsIn(result)).toEqual([]);
    expect(await verifyReplay(options.game, await result.replay())).toMatchObject({ ok: true });
  });

  test("a throw rejects a request, which is not tried again", async () => {
    let answer;
    const result = await play((world) => {
      const ada = seated(world, { transport });
      answer = ask(ada, THROWS);
      world.run(1500);
      world.crash();
      world.run(3000);
      expect([ada.self().said, ada.events.dropped]).toEqual([[], []]);
    }, options);
    expect(await answer).toMatch(/^game_error/);
    expect((await answer).includes("42")).toBe(!mode.includes("state mode"));
    expect(errorsIn(result)).toMatchObject([{ event: "command_rejected" }]);
  });

  test.each([
    ["cut", (_, ada) => ada.cut(20_000)],
    ["silence", (_, ada) => ada.silence(9000)],
    ["stall", (_, ada) => ada.stall(3500)],
    ["crash", (world) => [world.crash(9000), world.run(200)]],
  ])("requests wait out a %s in order, while a command is dropped", async (_, fault) => {
    await play((world) => {
      const ada = seated(world, { transport });
      fault(world, ada);
      ada.room.send("say", 100);
      for (const data of upTo(12)) {
        void ask(ada, data);
        world.run(data % 3 ? 0 : 700);
      }
      runUntil(world, () => !waiting(ada));
      expect(ada.self().said).toEqual(upTo(12));
      expect(ada.events.dropped.flatMap((it) => it.commands)).toEqual([{ name: "say", data: 100 }]);
    }, options);
  });

  test("the winning move resolves, though its page is cut off as the match ends", async () => {
    for (const isCut of [false, true]) {
      let answers;
      await play((world) => {
        const ada = seated(world, { transport, link: { rttMs: 120 } });
        answers = [ask(ada, WINS)];
        world.run(70);
        answers.push(ask(ada, 1));
        runUntil(world, () => world.status().status === "ended");
        if (isCut) ada.cut(1000);
      }, options);
      expect(await Promise.all(answers)).toEqual([aFrame, expect.stringMatching(/^room_ended/)]);
    }
  });
});

describe.each([
  ["small", 0],
  ["large", 300_000],
])("with a %s state", (_, length) => {
  const setup = (ctx) => ({ ...probeRules.setup(ctx), map: new Uint8Array(length) });
  const rules = { ...RULES, tickRate: 20, setup };

  test("a crash at any moment applies each of a run of requests once", async () => {
    for (let crashAtMs = 0; crashAtMs < 1300; crashAtMs += length ? 330 : 70) {
      await play(
        (world) => {
          const ada = seated(world, { link: { rttMs: 80 } });
          world.time.after(crashAtMs, () => {
            // So that the answers on their way are lost.
            ada.cut();
            world.crash(300);
          });
          for (const data of upTo(20)) {
            void ask(ada, data);
            world.run(50);
          }
          runUntil(world, () => !waiting(ada) && ada.events.reset.length);
          expect(ada.self().said).toEqual(upTo(20));
        },
        { game: probeWith(rules) },
      );
    }
  });

  test("a deploy that cannot replay frames keeps what resolved, and takes the rest again", async () => {
    let drift = 0;
    const step = (state, ctx) => {
      probeRules.step(state, ctx);
      state.noise += drift;
    };
    await play(
      (world) => {
        const ada = seated(world);
        // Past the burst, so that some have their frames stored and not their state.
        for (const data of upTo(14)) {
          void ask(ada, data);
          world.run(50);
        }
        runUntil(world, () => ada.self().said.length === 14);
        world.sendEvent({ name: "gift", data: 1 });
        expect(waiting(ada)).toBeGreaterThan(0);
        world.crash();
        drift = 1;
        runUntil(world, () => !waiting(ada));
        expect(logged(world, "rules_changed")).toHaveLength(1);
        expect(ada.self().said).toEqual(upTo(14));
      },
      { game: probeWith({ ...rules, step }) },
    );
  });

  test("a request that has just resolved outlives a crash and migrate", async () => {
    const next = probeWith({ ...rules, version: 2, migrate: (state) => state });
    await play(
      (world) => {
        const ada = seated(world);
        void ask(ada, 5);
        runUntil(world, () => !waiting(ada));
        world.crash();
        world.server.game = next;
        ada.refresh(next);
        runUntil(world, () => ada.joined);
        expect([logged(world, "migrated").length, ada.self().said]).toEqual([1, [5]]);
      },
      { game: probeWith(rules) },
    );
  });
});

test("a page that lost its seat does not get it back from a restart, to play its move twice", async () => {
  const authorize = () => ({ userId: "ada" });
  await play(
    (world) => {
      const phone = seated(world, { link: { rttMs: 100 } });
      void ask(phone, 1);
      runUntil(world, () => world.server.lastCommit.record.commands.length);
      phone.cut(4000);
      const laptop = world.join({ play: false });
      laptop.client.resumeKey = phone.room.resumeKey;
      runUntil(world, () => laptop.joined);
      void ask(laptop, 2);
      world.run(500);
      laptop.closeTab();
      world.crash();
      runUntil(world, () => phone.room.error);
      expect(phone.room.error.code).toBe("seat_replaced");
    },
    { game, authorize },
  );
});

test("a reloaded page's requests count, though it numbers them from 1 again", async () => {
  await play(
    (world) => {
      const ada = seated(world);
      for (const data of [1, 2]) {
        void ask(ada, data);
        ada.cut();
        runUntil(world, () => !waiting(ada));
        ada.refresh();
        runUntil(world, () => ada.joined);
      }
      expect(ada.self().said).toEqual([1, 2]);
    },
    { game },
  );
});

test("an abort withdraws a request that is unsent, and leaves the others be", async () => {
  let answers;
  await play(
    (world) => {
      const ada = seated(world);
      const aborting = new AbortController();
      const { signal } = aborting;
      ada.cut(1000);
      world.run(100);
      answers = [ask(ada, 1), ask(ada, 2, { signal }), ask(ada, 3)];
      world.run(200);
      aborting.abort();
      answers.push(ask(ada, 4, { signal }));
      expect(ada.self(ada.room.predicted.state).said).toEqual([1, 3]);
      runUntil(world, () => !waiting(ada));
      expect(ada.self().said).toEqual([1, 3]);
    },
    { game },
  );
  const aborted = expect.stringMatching(/^aborted/);
  expect(await Promise.all(answers)).toEqual([aFrame, aborted, aFrame, aborted]);
});

test("a request rejects when it is malformed, one too many, or its room closes", async () => {
  const failures = [];
  await play(
    (world) => {
      const [ada, watcher] = [seated(world), seated(world, { spectate: true })];
      const fails = (request) => failures.push(request.catch((error) => error));
      fails(ada.room.request("say", "seven"));
      fails(ada.room.request("shout", 7));
      fails(ada.room.request("say", 7, { signal: 1000 }));
      fails(watcher.room.request("say", 7));
      ada.cut(500);
      for (const data of upTo(MAX_PENDING_REQUESTS - 1)) void ask(ada, data);
      fails(ada.room.request("say", 0));
      fails(ada.room.request("say", 0));
      world.kick({ playerId: ada.room.playerId });
      runUntil(world, () => ada.room.error);
      fails(ada.room.request("say", 7));
    },
    { game },
  );
  const errors = await Promise.all(failures);
  expect(errors.map(({ code }) => code).join(" ")).toBe(
    "bad_command bad_command bad_option bad_command closed rate_limited closed",
  );
  expect(errors[4].cause.code).toBe("kicked");
});

test("a stream of requests is written a few times a second, and one of refusals never", async () => {
  await play(
    (world) => {
      const ada = seated(world);
      const rowsFor = (act) => {
        const before = world.status().figures.rowsWritten;
        for (let i = 0; i < 300; i++) {
          act();
          world.run(1000 / 30);
        }
        return world.status().figures.rowsWritten - before;
      };
      const plain = rowsFor(() => ada.room.send("say", 1));
      expect(rowsFor(() => ask(ada, -1))).toBeLessThanOrEqual(plain + 3);
      expect(rowsFor(() => ask(ada, 2))).toBeLessThan(plain + 3 * (8 + 40) + 2 * 14);
    },
    { game },
  );
});

test("a host that keeps unwritten frames is given none with a request, whose receipt it would lack", async () => {
  const kept = new Set();
  await play(
    (world) => {
      world.server.storage.keepOpenBatch = ({ frames, length }) => {
        const records = readBatch(frames.subarray(0, length)).map(({ record }) => record);
        for (const { json } of records.flatMap(({ commands }) => commands)) kept.add(json);
      };
      const ada = seated(world);
      for (const data of upTo(30)) {
        void ask(ada, data);
        world.run(34);
      }
      world.run(1000);
      ada.room.send("say", 100);
    },
    { game },
  );
  expect([...kept]).toEqual(["100"]);
});

test("a flood of refused commands closes its sender", async () => {
  await play(
    (world) => {
      const ada = seated(world);
      for (let i = 0; i < 300 && !ada.room.error; i++) {
        for (const data of upTo(8)) ada.room.send("say", -data);
        world.run(1000 / 30);
      }
    },
    { game, expected: [/closed with rate_limited: The game refused over 60/] },
  );
});

test("the sync test plays a game that refuses, and reports a refusal outside onCommand", async () => {
  const commands = { say: (random) => random.int(-2, 2) };
  expect(await syncTest(game, { commands, frames: 300 })).toMatchObject({ ok: true });
  const misplaced = probeWith({ step: (_, ctx) => ctx.refuse("No.") });
  const { failure } = await syncTest(misplaced, { frames: 10 });
  expect(failure.message).toContain("ctx.refuse works only in onCommand");
});

test("a refusal holds, though the game catches it", async () => {
  let answer;
  const catching = probeWith({
    onCommand(state, player, command, ctx) {
      try {
        ctx.refuse("No.");
      } catch {
        probeRules.onCommand(state, player, command, ctx);
      }
    },
  });
  await play(
    (world) => {
      const ada = seated(world);
      answer = ask(ada, 1);
      world.run(500);
      expect(ada.self().said).toEqual([]);
    },
    { game: catching },
  );
  expect(await answer).toBe("refused: No.");
});
