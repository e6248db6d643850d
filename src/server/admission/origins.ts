// Which pages may use a server, and whose cookies count. A program names no origin, and could name any.
import { fail } from "../../base/error.ts";
import type { Rule } from "../../base/validate.ts";

/** What a sandboxed frame or a file sends. Any site can make such a frame. */
const OPAQUE = "null";
/** Stands for `*` while a URL is parsed, since not every runtime takes that in a host. */
const ANY = "any-subdomain";

/** Lower case, with no default port and no trailing slash. Apps have schemes of their own. */
function normalize(origin: string): string | undefined {
  const text = origin.trim().toLowerCase();
  if (text === OPAQUE) return text;
  if (text.includes("*") || !URL.canParse(text)) return undefined;
  const { protocol, host, pathname } = new URL(text);
  return host && pathname.length <= 1 ? `${protocol}//${host}` : undefined;
}

/** As `normalize`, for an entry of `origins`. A wildcard needs two more labels, so "*.com" is none. */
function normalizeListed(entry: string): string | undefined {
  const named = entry.replace(/\/\/\*(?=\.[^./]+\.[^./])/, `//${ANY}`);
  return named === entry ? normalize(entry) : normalize(named)?.replace(ANY, "*");
}

function isListed(origins: readonly string[], origin: string): boolean {
  return origins.some((entry) => {
    const [start = "", end] = normalizeListed(entry)?.split("*") ?? [];
    return end === undefined ? origin === start : origin.startsWith(start) && origin.endsWith(end);
  });
}

export const anOriginList: Rule = [
  'a list of origins like "https://example.com", "https://*.example.com" or "null", each with a scheme and without a path',
  (value) =>
    Array.isArray(value) &&
    value.every((item) => typeof item === "string" && normalizeListed(item)),
];

/** The origin of the page that sent a request, unless that is the server's own, or listed. */
function foreignOrigin(origins: readonly string[], request: Request): string | undefined {
  const sent = request.headers.get("origin");
  if (sent === null) return undefined;
  const origin = normalize(sent) ?? "an unnamed origin";
  // By host alone, since a proxy in front may have ended the TLS.
  const isOwn = origin.split("//")[1] === new URL(request.url).host;
  return isOwn || isListed(origins, origin) ? undefined : origin;
}

/** @throws `origin_refused` */
export function checkOrigin(origins: readonly string[] | undefined, request: Request): void {
  const origin = origins && foreignOrigin(origins, request);
  if (!origin) return;
  const why = `Pages from ${origin} may not use this server. Add it to the server's origins.`;
  fail("origin_refused", why);
}

/**
 * The request without what a browser adds by itself, if another site's page made it: that page would
 * otherwise act as the user. It is the same object if there was nothing to take out.
 */
export function withoutForeignCookies(
  origins: readonly string[] | undefined,
  request: Request,
): Request {
  const { url, method, headers } = request;
  const hasLogin = /^(basic|digest|ntlm|negotiate)\s/i.test(headers.get("authorization") ?? "");
  if (!(headers.has("cookie") || hasLogin)) return request;
  const trusted = origins?.filter((entry) => normalize(entry) !== OPAQUE) ?? [];
  if (!foreignOrigin(trusted, request)) return request;
  const bare = new Request(url, { method, headers });
  bare.headers.delete("cookie");
  if (hasLogin) bare.headers.delete("authorization");
  // What Cloudflare knows of the caller.
  return "cf" in request ? Object.defineProperty(bare, "cf", { value: request.cf }) : bare;
}
