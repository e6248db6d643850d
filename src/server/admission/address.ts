// Who is calling, for limits by address.
import type { Rule } from "../../base/validate.ts";

/**
 * How many proxies stand before the server, each adding to `X-Forwarded-For`. Or the name of a
 * header in which the proxy gives the client's address, such as "Fly-Client-IP".
 */
export type TrustProxy = number | string;

export const aTrustProxy: Rule = [
  'the number of proxies before the server, from 0 to 16, or a header\'s name like "X-Real-IP"',
  (value) =>
    typeof value === "string"
      ? /^[a-z][\w-]*$/i.test(value.trim())
      : Number.isInteger(value) && (value as number) >= 0 && (value as number) <= 16,
];

const PROXY_HEADERS = ["x-forwarded-for", "forwarded", "x-real-ip", "cf-connecting-ip"];
/** Loopback, private and link-local networks, in the form that `networkOf` gives. */
const LOCAL =
  /^(127\.|10\.|192\.168\.|169\.254\.|172\.(1[6-9]|2\d|3[01])\.|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\.|0:0:0:0:|f[cd]\w\w:|fe80:)/;

/** An IPv4 address whole, and the first half of an IPv6 address: one household has all of the rest. */
function networkOf(typed: string): string | undefined {
  const text = typed.trim().replace(/%.*/, "");
  const four = /^(?:::ffff:)?(\d{1,3}(?:\.\d{1,3}){3})(?::\d+)?$/i.exec(text)?.[1];
  if (four) return four;
  const url = `http://${text.startsWith("[") ? text : `[${text}]`}`;
  if (!URL.canParse(url)) return undefined;
  const [head = [], tail = []] = new URL(url).hostname
    .slice(1, -1)
    .split("::")
    .map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array(8 - head.length - tail.length).fill("0"), ...tail];
  return `${groups.slice(0, 4).join(":")}::`;
}

/**
 * The address that a request counts against. `peer` is the other end of its connection.
 *
 * It is undefined for a request through a local proxy that `trustProxy` does not declare. All
 * clients share that proxy's address, so a limit on it would let one of them lock out the rest.
 */
export function clientAddress(
  headers: Headers,
  peer: string | undefined,
  trustProxy: TrustProxy | undefined,
): string | undefined {
  const direct = networkOf(peer ?? "");
  if (trustProxy === undefined) {
    const proxied = LOCAL.test(direct ?? "") && PROXY_HEADERS.some((name) => headers.has(name));
    return proxied ? undefined : direct;
  }
  if (trustProxy === 0) return direct;
  const [name, hops] =
    typeof trustProxy === "string" ? [trustProxy.trim(), 1] : ["x-forwarded-for", trustProxy];
  // Counted from the right, since a client can write whatever it likes on the left.
  const [entry = ""] = headers.get(name)?.split(",").slice(-hops) ?? [];
  return networkOf(entry) ?? direct;
}
