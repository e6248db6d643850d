// What a client does because it lives in a browser tab. Elsewhere, none of it runs.
import type { Client } from "../client-sdk/client.ts";

/** Storage may be missing, full or forbidden, and the match does not depend on it. */
function inStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

export const storedResumeKey = (name: string): string | null | undefined =>
  inStorage((storage) => storage.getItem(name));

/**
 * Releases held input when the tab is hidden, and if `name` is given keeps the seat's key under it.
 * The key is stored only while the page is hidden or unloading: a duplicated tab inherits the
 * storage, and should get a seat of its own.
 */
export function watchPage(client: Client, name: string | undefined): void {
  if (typeof document === "undefined") return;
  const update = (event?: Event): void => {
    const away = (document.hidden || event?.type === "pagehide") && client.status !== "closed";
    if (away) client.releaseInput();
    if (name)
      inStorage((storage) =>
        away ? storage.setItem(name, client.resumeKey) : storage.removeItem(name),
      );
  };
  const watching = new AbortController();
  for (const type of ["visibilitychange", "pagehide", "pageshow"]) {
    addEventListener(type, update, { signal: watching.signal });
  }
  client.on("status", (status) => {
    if (status !== "closed") return;
    watching.abort();
    // A page that is told to reload still has its seat.
    if (name && client.error) inStorage((storage) => storage.setItem(name, client.resumeKey));
    else update();
  });
  update();
}
