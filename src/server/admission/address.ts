// Who is calling, for limits by address.
import ipaddr from "ipaddr.js";
import type { Rule } from "../../base/validate.ts";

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

const PROXY_HEADERS = ["x-forwarded-for", "forwarded", "x-real-ip", "cf-connecting-ip"];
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

/**
 * The address that a request counts against. `peer` is the other end of its connection.
 *
 * It is undefined for a request through a local proxy that `trustProxy` does not declare. All
 * clients share that proxy's address, so a limit on it would let one of them lock out the rest.
 *
 * @internal
 */
export function clientAddress(
  headers: Headers,
  peer: string | undefined,
  trustProxy: TrustProxy | undefined,
): string | undefined {
  const direct = parse(peer ?? "");
  if (trustProxy === undefined) {
    const isLocal = LOCAL_RANGES.includes(direct?.range() ?? "");
    return isLocal && PROXY_HEADERS.some((name) => headers.has(name))
      ? undefined
      : networkOf(direct);
  }
  if (trustProxy === 0) return networkOf(direct);
  const [name, hops] =
    typeof trustProxy === "string" ? [trustProxy.trim(), 1] : ["x-forwarded-for", trustProxy];
  // Counted from the right, since a client can write whatever it likes on the left.
  const [entry = ""] = headers.get(name)?.split(",").slice(-hops) ?? [];
  return networkOf(parse(entry) ?? direct);
}
