// A network with real delay and real loss, in a namespace that ends with the benchmark.
import { execFileSync, spawnSync } from "node:child_process";
import { readlinkSync } from "node:fs";
import process from "node:process";
import { RUNTIMES, startProcess } from "../../test/support/processes.ts";

const DEVICE = "delay0";
/** Names the namespace that the benchmark was started in, where it must change nothing. */
const OUTSIDE = "BENCH_OUTER_NETWORK";

/** From the range that is set aside for benchmarks. Each player reaches the server by its own. */
export const addressOf = (player: number): string => `198.18.0.${10 + player}`;

/** Returns true inside a new namespace. Outside, runs this program again in one, and returns false. */
export function enterNamespace(): boolean {
  if (process.platform !== "linux") throw new Error("This benchmark needs Linux.");
  const current = readlinkSync("/proc/self/ns/net");
  if ((process.env[OUTSIDE] ?? current) !== current) return true;
  const { status } = spawnSync("unshare", ["--net", "--map-root-user", ...process.argv], {
    stdio: "inherit",
    env: { ...process.env, [OUTSIDE]: current },
  });
  if (status === 0) return false;
  throw new Error("It failed. It needs unshare, ip, nft, /dev/net/tun and user namespaces.");
}

const nft = (script: string): unknown => execFileSync("nft", ["-f", "-"], { input: script });

/** `losses` has each player's share of packets lost, each way. */
export async function startNetwork(rttMs: number, losses: readonly number[]) {
  const ip = (command: string): unknown => execFileSync("ip", command.split(" "));
  ip("link set lo up");
  ip(`tuntap add dev ${DEVICE} mode tun`);
  ip(`address add 198.18.0.1/24 dev ${DEVICE}`);
  ip(`link set ${DEVICE} up`);
  // Both directions come out of the delay line from the player's address. They are dropped on the
  // way in, since a sender is told of a drop on the way out.
  nft(`table ip bench {
    ${losses.map((_, i) => `counter player${i} {}`).join("\n")}
    chain input {
      type filter hook input priority 0
      ${losses
        .map(
          (loss, i) => `ip saddr ${addressOf(i)} counter name player${i}
            ip saddr ${addressOf(i)} numgen random mod 10000 < ${Math.round(10_000 * loss)} drop`,
        )
        .join("\n")}
    }
  }`);
  const script = "bench/datagrams/delay-line.ts";
  const line = await startProcess([...RUNTIMES.bun, script, DEVICE, `${rttMs / 2}`], {}, false);
  return {
    /** Each player's since the last call: both ways, with IP headers, lost packets included. */
    takeBytes(): number[] {
      const { nftables } = JSON.parse(`${execFileSync("nft", ["--json", "reset", "counters"])}`);
      const counters = nftables.flatMap(({ counter }) => counter ?? []);
      return losses.map((_, i) => counters.find(({ name }) => name === `player${i}`).bytes);
    },
    blockUdp: () => nft("add rule ip bench input meta l4proto udp drop"),
    close: () => line.kill(),
  };
}
