import { encodeRepair } from "../../../src/protocol/upstream.ts";
import { MAX_PAYLOAD_BYTES } from "../../../src/sim/limits.ts";
import { mapOf } from "../../../test/support/maps.ts";
import type { Attacker } from "./attacker.ts";

export interface Try {
  readonly what: string;
  /** The server's options. It has a `dataDir` unless `inMemory`, and always trusts one proxy. */
  readonly options?: {
    readonly open?: boolean;
    readonly inMemory?: boolean;
    readonly maxPayloadBytes?: number;
  };
  /** The budgets are a process's. */
  readonly onWorkerd?: false;
  /** Gives what came of it. */
  run(attacker: Attacker): Promise<string>;
}

const listOf = (item: string, count: number): string => `[${Array(count).fill(item).join()}]`;
const ONE_ADDRESS = "203.0.113.7";

const refused = (zeros: number): Try => ({
  what: `${zeros.toLocaleString("en")} zeros from a stranger, 12 at once`,
  async run(attacker) {
    const body = Buffer.from(`{"payload":${listOf("0", zeros)},"id":"vip"}`);
    await attacker.create(body);
    const startMs = performance.now();
    await attacker.create(body);
    const aloneMs = performance.now() - startMs;
    const answers = await attacker.repeat(120, 12, () => attacker.create(body, ONE_ADDRESS));
    return `${answers}; one alone in ${aloneMs.toFixed(0)} ms`;
  },
});

/** Each room is joined, so that the server cannot simply unload it. */
const heavy = (bytes: number): Try => ({
  what: `Rooms with ${bytes >> 10} KiB of [{},{},…], each then joined`,
  options: { open: true, maxPayloadBytes: bytes },
  onWorkerd: false,
  run(attacker) {
    const payload = listOf("{}", Math.floor((bytes - 1) / 3));
    return attacker.repeat(400, 2, async () => {
      const id = crypto.randomUUID();
      const answer = await attacker.create(`{"id":"${id}","payload":${payload}}`);
      return answer === "created" ? (await attacker.visit(id)).answer : answer;
    });
  },
});

/** No attack: what a game with the largest maps does to the rooms beside it. */
const maps: Try = {
  what: "Ten rooms with a map of 4 MiB, each then joined",
  options: { maxPayloadBytes: MAX_PAYLOAD_BYTES },
  run(attacker) {
    const payload = JSON.stringify(mapOf(MAX_PAYLOAD_BYTES));
    return attacker.repeat(10, 1, async () => {
      const id = crypto.randomUUID();
      const answer = await attacker.create(`{"id":"${id}","payload":${payload}}`);
      return answer === "created" ? (await attacker.visit(id)).answer : answer;
    });
  },
};

const empty = (address?: string): Try => ({
  what: `Empty POST /rooms from ${address ? "one address" : "ever new addresses"}, then a player`,
  options: { open: true, inMemory: true },
  onWorkerd: false,
  async run(attacker) {
    const answers = await attacker.repeat(address ? 3000 : 11_000, 16, () =>
      attacker.create("", address),
    );
    return `${answers}; ${(await attacker.visit("new")).answer}`;
  },
});

const slow = (stepMs: number, forMs: number): Try => ({
  what: `A room whose step takes ${stepMs} ms`,
  async run(attacker) {
    await attacker.create(JSON.stringify({ id: "slow", payload: { stepMs } }));
    await attacker.visit("slow");
    await attacker.wait(forMs);
    return attacker.logged('"event":"overloaded"') ? "logged as overloaded" : "not logged";
  },
});

export const TRIES = {
  none: { what: "Nothing", run: (attacker) => attacker.wait(3000).then(() => "") },
  refused: refused(520_000),
  "refused-max": refused(2 * MAX_PAYLOAD_BYTES - 100),
  heavy: heavy(256 << 10),
  "heavy-max": heavy(1_500_000),
  maps,
  flood: empty(ONE_ADDRESS),
  crowd: empty(),
  seats: {
    what: "Joins that drop at once, eight at a time, then a player",
    async run(attacker) {
      await attacker.repeat(200, 8, async () => {
        (await attacker.visit("full")).socket.terminate();
        return "";
      });
      await attacker.wait(200);
      return (await attacker.visit("full")).answer;
    },
  },
  repairs: {
    what: "20 spectators stop reading, and ask for 11 repairs of a 3 MB state",
    async run(attacker) {
      await attacker.create('{"id":"big","payload":{"ballastBytes":3000000}}');
      const watch = () => attacker.visit("big", { role: "spectator" });
      const spectators = await Promise.all(Array.from({ length: 20 }, watch));
      await attacker.wait(1000);
      for (const { socket } of spectators) socket.pause();
      for (let i = 0; i < 11; i++) {
        for (const { socket } of spectators) socket.send(encodeRepair(1));
        await attacker.wait(400);
      }
      return `${attacker.logged('"code":"too_slow"')} dropped as too_slow`;
    },
  },
  noise: {
    what: "Hellos with a field name of 60 kB",
    async run(attacker) {
      const field = { ["x".repeat(60_000)]: 1 };
      const say = async () => (await attacker.visit("healthy", field)).answer;
      const answers = await attacker.repeat(1000, 8, say);
      return `${answers}; ${(attacker.host.lines.join().length / 1000).toFixed(0)} kB logged`;
    },
  },
  slow: slow(100, 6000),
  stuck: slow(2000, 14_000),
} satisfies Record<string, Try>;
