// The servers that are compared, each with a database of its own, and the way that players reach them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import game from "../../examples/arena/game.ts";
import type { LightOptions } from "../../src/cli/load/light-client.ts";
import { Tally } from "../../src/cli/load/tally.ts";
import { startPostgres } from "../../test/cluster/postgres.ts";
import { freePort, scratchFolder, until } from "../../test/support/processes.ts";
import { ArenaCrowd, type Visit } from "../load/arena-crowd.ts";
import { visitColyseus } from "../load/colyseus-visitor.ts";
import { type Host, startColyseus, startHost } from "../load/hosts.ts";
import type { Script } from "../load/script.ts";
import { Updates } from "../load/updates.ts";
import { meter } from "../proc.ts";

const ROOMS_AT_ONCE = 8;
/** For the joins to pass, and for a pong to place each room's clock. */
const SETTLE_MS = 800;
/** Only the process that is meant to own the rooms is in it. */
export const OWNER_REGION = "weur";

export interface Settings {
  readonly runtime: "bun" | "deno" | "node";
  readonly sendRateHz: number;
  readonly script: Script;
}

export interface Setup {
  readonly hosts: readonly Host[];
  readonly database?: { readonly url: string; readonly pid: number; stop(): Promise<unknown> };
  /** Default: each host's in turn. */
  readonly urls?: string[];
  readonly visit?: Visit;
}

/** One process of a cluster. Pages are sent to one that is `direct`, and forwarded to any other. */
export async function startMember(
  { runtime, sendRateHz }: Settings,
  url: string,
  { direct, region }: { direct: boolean; region?: string },
): Promise<Host> {
  const port = await freePort();
  const publicUrl = direct ? `http://127.0.0.1:${port}` : undefined;
  return startHost(runtime, { port, sendRateHz, cluster: { url, publicUrl, region } });
}

async function startRedis() {
  const [port, folder] = [await freePort(), scratchFolder()];
  const args = ["--bind", "127.0.0.1", "--port", `${port}`, "--dir", folder.path, "--save", ""];
  const child = spawn("redis-server", args, { stdio: ["ignore", "pipe", "inherit"] });
  await once(child, "spawn").catch(() => {
    throw new Error("Colyseus's cluster needs redis-server on the PATH.");
  });
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  await until(() => output.includes("Ready to accept"));
  const stop = () => Promise.all([once(child, "exit"), child.kill()]).finally(folder.remove);
  return { url: `redis://127.0.0.1:${port}`, pid: child.pid as number, stop };
}

async function onPostgres(settings: Settings, members: Parameters<typeof startMember>[2][]) {
  const database = await startPostgres();
  const hosts = await Promise.all(members.map((it) => startMember(settings, database.url, it)));
  return { database, hosts };
}

export const SETUPS = {
  sqlite: async ({ runtime, sendRateHz }) => ({
    hosts: [await startHost(runtime, { sendRateHz })],
  }),
  postgres: (settings) => onPostgres(settings, [{ direct: true }]),
  "postgres-2": (settings) => onPostgres(settings, [{ direct: true }, { direct: true }]),
  /** The first process has every room, and the second every page's socket. */
  async forwarded(settings) {
    const it = await onPostgres(settings, [
      { direct: false, region: OWNER_REGION },
      { direct: false },
    ]);
    return { ...it, urls: [`${it.hosts[1]?.url}?region=${OWNER_REGION}`] };
  },
  colyseus: async ({ runtime }) => ({
    hosts: [await startColyseus(runtime)],
    visit: visitColyseus,
  }),
  async "colyseus-2"({ runtime }) {
    const database = await startRedis();
    const start = () => startColyseus(runtime, database.url);
    return { database, hosts: [await start(), await start()], visit: visitColyseus };
  },
} satisfies Record<string, (settings: Settings) => Promise<Setup>>;

export type SetupName = keyof typeof SETUPS;

export async function stop({ hosts, database }: Setup): Promise<void> {
  await Promise.all(hosts.map((host) => host.stop()));
  await database?.stop();
}

let crowds = 0;

/** Full rooms on one setup. */
export class Load extends ArenaCrowd {
  readonly #setup: Setup;
  readonly #prefix = `crowd-${++crowds}`;
  readonly #options: Partial<LightOptions>;

  constructor(setup: Setup, { script, sendRateHz }: Settings, options: Partial<LightOptions> = {}) {
    super(script, setup.visit);
    this.#setup = setup;
    this.#options = { framesPerSend: game.tickRate / sendRateHz, ...options };
  }

  async fillTo(rooms: number): Promise<void> {
    const { hosts, urls = hosts.map(({ url }) => url) } = this.#setup;
    let next = this.groups.size;
    const keepFilling = async (): Promise<void> => {
      while (next < rooms) await this.fill(urls, `${this.#prefix}-${next++}`, this.#options);
    };
    await Promise.all(Array.from({ length: ROOMS_AT_ONCE }, keepFilling));
    await sleep(SETTLE_MS);
  }

  /** The shares of a core that are taken meanwhile, and the share of frames that are on time. */
  async measure(seconds: number) {
    const { hosts, database } = this.#setup;
    const meters = hosts.map(({ pid }) => meter(pid));
    const ofDatabase = database && meter(database.pid);
    this.tally = new Tally();
    this.updates = new Updates();
    await sleep(1000 * seconds);
    return {
      hosts: meters.map((read) => read()),
      database: ofDatabase?.() ?? 0,
      onTime: this.updates.onTime,
      roundTripMs: this.tally.roundTrips.quantile(0.5),
      lost: this.lost,
    };
  }
}
