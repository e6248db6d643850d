import { fail, messageOf } from "../../base/error.ts";
import { anything, check, optional, type Rule } from "../../base/validate.ts";
import { errorOf } from "../../protocol/http-error.ts";
import { serverUrl } from "../../protocol/url.ts";
import { JOIN_RULES } from "../join.ts";
import type { Token } from "../web-socket.ts";

export interface RequestOptions {
  /** Where the server's routes are: http(s) or ws(s), with any path prefix. */
  url: string | URL;
  /** For the server's `authorize`. */
  token?: Token | undefined;
  /** Gives up, which then rejects with `aborted`. */
  signal?: AbortSignal | undefined;
}

export const REQUEST_RULES: Record<keyof RequestOptions, Rule> = {
  url: anything,
  token: JOIN_RULES.token,
  signal: JOIN_RULES.signal,
};

const TIMEOUT_MS = 15_000;

type Query = Record<string, string | number | null | undefined>;

/** A route's address. The query that the server's own address has stays. */
export function routeUrl(server: string | URL, path: string, query: Query = {}): string {
  const url = new URL(serverUrl(server, path));
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== null) url.searchParams.set(name, `${value}`);
  }
  return url.href;
}

/** Asks a route of the lobby: with `body` by POST. @throws the server's error, or `unreachable` */
export async function request<Answer>(
  url: string,
  { token, signal }: Omit<RequestOptions, "url">,
  body?: string,
): Promise<Answer> {
  const text = await (typeof token === "function" ? token() : token);
  const isPrintable = (it: unknown): boolean => typeof it === "string" && !/[^ -~]/.test(it.trim());
  check("bad_option", "token", text, optional(["printable ASCII, to go in a header", isPrintable]));
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  const timer = setTimeout(stop, TIMEOUT_MS);
  signal?.addEventListener("abort", stop);
  let response: Response;
  try {
    signal?.throwIfAborted();
    response = await fetch(url, {
      headers: text?.trim() ? { Authorization: `Bearer ${text.trim()}` } : {},
      signal: stopping.signal,
      ...(body !== undefined && { method: "POST", body }),
    });
    if (response.ok) return await response.json();
  } catch (thrown) {
    if (signal?.aborted) fail("aborted", "The request was aborted.");
    const where = url.split("?")[0];
    return fail("unreachable", `No answer from ${where}: ${messageOf(thrown)}. Check the url.`);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
  }
  throw await errorOf(response);
}
