import { fail } from "../../base/error.ts";
import type { Rule } from "../../base/validate.ts";

/** Lower case, with no default port and no trailing slash. Apps have schemes of their own. */
function normalize(origin: string): string | undefined {
  const text = origin.trim();
  if (!URL.canParse(text)) return undefined;
  const { protocol, host, pathname } = new URL(text);
  return host && pathname.length <= 1 && !host.includes("*")
    ? `${protocol}//${host}`.toLowerCase()
    : undefined;
}

export const anOriginList: Rule = [
  'a list of origins like "https://example.com", each with a scheme and without a path or a wildcard',
  (value) =>
    Array.isArray(value) && value.every((item) => typeof item === "string" && normalize(item)),
];

/** A program names no origin, and could name any. @throws `origin_refused` */
export function checkOrigin(origins: readonly string[] | undefined, request: Request): void {
  const sent = request.headers.get("origin");
  if (!origins || sent === null) return;
  const origin = normalize(sent);
  // By host alone, since a proxy in front may have ended the TLS.
  const own = origin?.split("//")[1] === new URL(request.url).host;
  if (own || origins.some((allowed) => normalize(allowed) === origin)) return;
  fail(
    "origin_refused",
    `Pages from ${origin ?? "an unnamed origin"} may not use this server. Add it to the server's origins.`,
  );
}
