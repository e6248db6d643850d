import { type Benchmark, chosen, count, printTable, type Row } from "../benchmark.ts";
import { INPUTS_OPTION, recordingOf } from "../recording.ts";
import { durability } from "./durability.ts";
import { hostile, TRY_NAMES } from "./hostile/index.ts";
import { canStore, HOSTS, type HostName } from "./hosts.ts";
import { addedLatency, audience } from "./relay.ts";
import { recovery } from "./restart.ts";
import { compare, memory, SERVERS } from "./rooms.ts";
import { rehearse } from "./script.ts";

const PARTS = ["rooms", "relay", "restart", "memory", "durability", "hostile"] as const;

async function inTurn<T>(items: readonly T[], run: (item: T) => Promise<Row | Row[]>) {
  const rows: (Row | Row[])[] = [];
  for (const item of items) rows.push(await run(item));
  return rows.flat();
}

export default {
  summary:
    "Full arena rooms on each host, and spectators through a relay, on loopback. Linux only.",
  options: {
    part: { value: "LIST", help: `Any of ${PARTS.join(",")}. Default: the first three.` },
    host: { value: "LIST", help: `Any of ${HOSTS.join(",")}. Default: all.` },
    rooms: {
      value: "COUNT",
      help: "Default: 50 for rooms, but 10 on workerd; 25 for other parts.",
    },
    rounds: { value: "COUNT", help: "For rooms, the turns that each server gets. Default: 3." },
    server: {
      value: "LIST",
      help: `For rooms, any of ${SERVERS.join(",")}. A number is Rollroom's sendRateHz. Default: all.`,
    },
    spectators: { value: "COUNT", help: "Default: 1000." },
    seconds: {
      value: "COUNT",
      help: "The length of each measurement. Default: 10, and 15 at most for a hostile try.",
    },
    minutes: { value: "COUNT", help: "The length of the memory part. Default: 10." },
    try: { value: "LIST", help: `For hostile, any of ${TRY_NAMES.join(",")}. Default: all.` },
    inputs: INPUTS_OPTION,
  },
  async run(options) {
    if (process.platform !== "linux") throw new Error("This benchmark reads Linux's /proc.");
    const parts = chosen("part", options.part ?? "rooms,relay,restart", PARTS);
    const hosts = chosen("host", options.host ?? HOSTS.join(), HOSTS);
    const relays = hosts.filter((host) => host === "bun" || host === "deno");
    const rooms = count(options, "rooms", 25, 1000);
    const rounds = count(options, "rounds", 3, 20);
    const servers = chosen("server", options.server ?? SERVERS.join(), SERVERS);
    const spectators = count(options, "spectators", 1000, 10_000);
    const seconds = count(options, "seconds", 10, 600);
    const minutes = count(options, "minutes", 10, 120);
    const tries = chosen("try", options.try ?? TRY_NAMES.join(), TRY_NAMES);
    const storing: HostName[] = [];
    for (const host of hosts) if (await canStore(host)) storing.push(host);

    if (parts.includes("hostile")) {
      for (const host of hosts) {
        const rows = await hostile(host, tries, options.seconds ? seconds : 15);
        printTable(`A healthy room on ${host}, while one visitor tries to hurt it`, rows);
      }
      if (parts.length === 1) return;
    }
    const script = await rehearse(recordingOf(options));

    if (parts.includes("rooms")) {
      for (const host of hosts) {
        const isWorkerd = host === "workerd";
        const load = { rooms: count(options, "rooms", isWorkerd ? 10 : 50, 1000), seconds, rounds };
        const rows = await compare(host, isWorkerd ? ["60"] : servers, script, load);
        printTable(`${load.rooms} rooms of eight on ${host}`, rows);
      }
    }
    if (parts.includes("relay") && relays.length) {
      const crowds = await inTurn(relays, (name) => audience(name, script, spectators, seconds));
      printTable("Spectators of one room through one relay", crowds);
      const delays = await inTurn(relays, (name) => addedLatency(name, script, seconds));
      printTable("What a relay adds, at the median", delays);
    }
    if (parts.includes("restart")) {
      printTable("Eight real clients after kill -9, at worst", await inTurn(storing, recovery));
    }
    if (parts.includes("durability")) {
      const processes = storing.filter((host) => host !== "workerd");
      const rows = await inTurn(processes, (name) => durability(name, script, rooms, seconds));
      printTable("A host's share of a core, with and without writing open batches", rows);
    }
    if (parts.includes("memory")) {
      const rows = await inTurn(hosts, (name) => memory(name, script, rooms, minutes));
      printTable("Resident megabytes: of the idle host, then beyond that for each room", rows);
    }
  },
} satisfies Benchmark;
