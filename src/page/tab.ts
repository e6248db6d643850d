// What a client does because it lives in a browser tab. Elsewhere, none of it runs.
import { hex } from "../base/digest.ts";
import type { Client } from "../client-sdk/client.ts";
import { lockKey, storedKeys, storeKey } from "./seat-key.ts";

export const inPage = (): boolean => typeof document !== "undefined";

export const randomKey = (): string =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), hex).join("");

export interface SeatKey {
  readonly key: string;
  /** An earlier page in this tab had the key, and this one does not want that page's seat. */
  readonly newSeat?: boolean;
  /** The page wants the seat that the key has, or none. */
  readonly noNewSeat?: boolean;
  readonly unlock?: (() => void) | undefined;
}

/** The key to join with, which no other open page uses unless `resume` names it. */
export async function takeKey(name: string, resume: boolean | string): Promise<SeatKey> {
  const named = typeof resume === "string" && resume.trim().toLowerCase();
  for (const key of named || !name ? [] : storedKeys(name, !!resume)) {
    const unlock = await lockKey(name, key);
    if (unlock) return { key, newSeat: !resume, unlock };
  }
  const key = named || randomKey();
  return { key, unlock: name && inPage() ? await lockKey(name, key) : undefined };
}

/** Tells the client when the tab is hidden, and keeps a player's key for the next page. */
export function watchPage(
  client: Client,
  name: string,
  { key, unlock }: SeatKey,
  resume: boolean,
): void {
  if (!inPage()) return;
  const store = (inTab: boolean, inBrowser: boolean): void => {
    if (name) storeKey("sessionStorage", name, key, inTab);
    if (name && resume) storeKey("localStorage", name, key, inBrowser);
  };
  let going = false;
  const update = (event?: Event): void => {
    // A page that comes back from the browser's history takes its lock again.
    if (going && event?.type === "pageshow") {
      going = false;
      void lockKey(name, key).then((again) => {
        unlock = again;
      });
    }
    going ||= event?.type === "pagehide";
    client.setHidden(going || document.hidden);
    // A phone discards a hidden tab without a word, so without locks its key is stored on hiding.
    const safe = going || !!navigator.locks;
    store(safe || (resume && document.hidden), safe);
    if (going) unlock?.();
  };
  const watching = new AbortController();
  for (const type of ["visibilitychange", "pagehide", "pageshow"]) {
    addEventListener(type, update, { signal: watching.signal });
  }
  client.on("status", (status) => {
    if (status !== "closed") return;
    watching.abort();
    // A page that is told to reload still has its seat. One that was replaced must not free it.
    // With `resume`, the key also opens a match that has ended.
    const { error, closedBy } = client;
    const holdsSeat = error ? error.code !== "seat_replaced" : closedBy === "disconnect";
    const kept = holdsSeat || (resume && closedBy !== "leave");
    store(kept, kept);
    unlock?.();
  });
  update();
}
