// Who is calling, for limits by address.
import ipaddr from "ipaddr.js";
import type { Rule } from "../../base/validate.ts";
import { sameSecret } from "../../room/seats/claims.ts";

/**
 * How many proxies stand before the server, each adding to `X-Forwarded-For`. Or the name of a
 * header in which the proxy gives the client's address, such as "Fly-Client-IP".
 */
export type TrustProxy = number | string;

/** @internal */
export const aTrustProxy: Rule = [
  'the number of proxies before the server, from 0 to 16, or a header\'s name like "X-Real-IP"',
  (value) =>
    typeof value === "string"
      ? /^[a-z][\w-]*$/i.test(value.trim())
      : Number.isInteger(value) && (value as number) >= 0 && (value as number) <= 16,
];

export interface AddressOptions {
  /**
   * Any long random text, given to a server and to its relays. A relay that shows it is believed about
   * its clients' addresses, on Cloudflare too.
   */
  relaySecret?: string | undefined;
}

/** @internal */
export const aRelaySecret: Rule = [
  "at least 16 printable ASCII characters",
  (value) => typeof value === "string" && /^[!-~]{16,}$/.test(value.trim()),
];

/** Where a request comes from. */
export interface Source {
  /** What limits count against. Undefined where it is not known. */
  readonly address: string | undefined;
  /**
   * Set if `address` looks like a proxy that was not declared: the client whom it names, or "". That
   * is only a claim, since anyone can write the header.
   */
  readonly behind?: string | undefined;
}

/** @internal What a relay says of its client: `secret`, `address` and `behind`, as in a URL's query. */
export const RELAY_HEADER = "rollroom-relay";
/** What Cloudflare gives for a request from any other zone's Worker, such as Discord's proxy. */
const WORKERS_NETWORK = "2a06:98c0:3600::";
const LOCAL_RANGES = ["loopback", "private", "linkLocal", "uniqueLocal", "carrierGradeNat"];

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** Some proxies add the client's port, as in "203.0.113.7:4000" and "[2001:db8::1]:443". */
function parse(typed: string): Address | undefined {
  const text = typed.trim().replace(/^\[(.*)\](?::\d+)?$|^([^:]*):\d+$/, "$1$2");
  return ipaddr.isValid(text) ? ipaddr.process(text) : undefined;
}

/** An IPv4 address whole, and the first half of an IPv6 address: one household has all of the rest. */
const networkOf = (address: Address | undefined): string | undefined =>
  address instanceof ipaddr.IPv6
    ? new ipaddr.IPv6([...address.parts.slice(0, 4), 0, 0, 0, 0]).toString()
    : address?.toString();

const isLocal = (address: Address | undefined): boolean =>
  LOCAL_RANGES.includes(address?.range() ?? "");

/** Nearest first, since a client can write whatever it likes on the left. */
const hopsIn = (headers: Headers, name: string): (Address | undefined)[] =>
  headers.get(name)?.split(",").slice(-17).map(parse).reverse() ?? [];

/** With no `trustProxy`, a proxy on the server's own network is believed, and no other. */
function undeclared(headers: Headers, peer: Address | undefined): Source {
  const name = ["x-forwarded-for", "x-real-ip", "cf-connecting-ip"].find((it) => headers.has(it));
  const chain = [peer, ...(name ? hopsIn(headers, name) : [])];
  let at = 0;
  while (isLocal(chain[at]) && chain[at + 1]) at++;
  const address = networkOf(chain[at]);
  const named = chain
    .slice(at)
    .map(networkOf)
    .find((it) => it && it !== address);
  const isShared = address === WORKERS_NETWORK || (!name && headers.has("forwarded"));
  return { address, behind: named ?? (isShared ? "" : undefined) };
}

/** @internal `peer` is the other end of the request's connection. */
export function sourceOf(
  headers: Headers,
  peer: string | undefined,
  { trustProxy, relaySecret }: AddressOptions & { trustProxy?: TrustProxy | undefined },
): Source {
  const direct = parse(peer ?? "");
  const relay = new URLSearchParams(headers.get(RELAY_HEADER) ?? "");
  if (relaySecret && sameSecret(relay.get("secret") ?? "", relaySecret.trim())) {
    return { address: relay.get("address") ?? undefined, behind: relay.get("behind") ?? undefined };
  }
  if (trustProxy === undefined) return undeclared(headers, direct);
  if (trustProxy === 0) return { address: networkOf(direct) };
  const [name, count] =
    typeof trustProxy === "string" ? [trustProxy.trim(), 1] : ["x-forwarded-for", trustProxy];
  return { address: networkOf(hopsIn(headers, name).slice(0, count).at(-1) ?? direct) };
}
