import { anInteger, checkFields, optional, type Rule } from "../../base/validate.ts";
import { REGIONS } from "../../matchmaking/region.ts";
import { tidyName } from "../../protocol/lobby.ts";
import type { Cluster, StartCluster } from "../process/host.ts";
import { ClusterHost } from "./host.ts";
import { aDatabaseUrl, openDatabase } from "./open.ts";

export type { Cluster };

export interface PostgresOptions {
  /** Like "postgres://user:password@host/database". All processes of one game share one database. */
  url: string;
  /**
   * Where the other processes reach this one, like "10.0.0.7:8787". Default: the host name and port
   * that it listens on, or the machine's name if it listens on all its addresses.
   */
  address?: string | undefined;
  /** Where pages reach this very process. They are then sent to it, and not forwarded by another. */
  publicUrl?: string | undefined;
  /** New rooms go to a process in their player's region, if there is one. */
  region?: (typeof REGIONS)[number] | (string & {}) | undefined;
  /** How long the rooms of a process that has died wait for another. Default: 3,000. */
  leaseMs?: number | undefined;
}

const LEASE_MS = 3000;
const MIN_QUERY_TIMEOUT_MS = 5000;
/** A long lease must outlast a connection that has gone silent, as in a database's own failover. */
const TIMEOUTS_PER_LEASE = 4;

const aTextThat = (wanted: string, test: (text: string) => boolean): Rule =>
  optional([wanted, (value) => typeof value === "string" && test(value.trim())]);

const hostAndPort = (typed: string): string => typed.replace(/^http:\/\/|\/$/gi, "");

const OPTIONS: Record<keyof PostgresOptions, Rule> = {
  url: aDatabaseUrl,
  address: aTextThat('a host and a port, like "10.0.0.7:8787"', (text) => {
    const address = hostAndPort(text);
    return /^[^/?#@]+:\d+$/.test(address) && URL.canParse(`http://${address}`);
  }),
  publicUrl: aTextThat(
    'a URL, like "https://one.example.com"',
    (text) => /^(http|ws)s?:\/\//i.test(text) && URL.canParse(text),
  ),
  region: aTextThat(`one of ${REGIONS.join(", ")}`, (text) =>
    REGIONS.some((region) => region === tidyName(text)),
  ),
  leaseMs: optional(anInteger(500, 60_000)),
};

/**
 * Makes the processes that share a Postgres database one server, for `serve` on Bun, Deno and Node.
 * It needs the package `pg`.
 *
 * @throws `bad_option`
 * @example
 * await serve(game, { cluster: postgres({ url: process.env.DATABASE_URL }) });
 */
export function postgres(options: PostgresOptions): Cluster {
  checkFields("bad_option", "The cluster's options", options, OPTIONS);
  const { url, address, publicUrl, region, leaseMs = LEASE_MS } = options;
  const settings = {
    address: address && hostAndPort(address.trim()),
    publicUrl: publicUrl?.trim(),
    region: region && tidyName(region),
    leaseMs,
  };
  const start: StartCluster = async (deployment, parts) => {
    const timeoutMs = Math.max(MIN_QUERY_TIMEOUT_MS, leaseMs / TIMEOUTS_PER_LEASE);
    const database = await openDatabase(url, timeoutMs);
    return new ClusterHost(deployment, parts, database, settings);
  };
  return start as unknown as Cluster;
}
