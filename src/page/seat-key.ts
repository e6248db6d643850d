// The key to a seat, kept so that it outlives its page. `sessionStorage` brings it through a
// reload, and `localStorage` through a closed tab. Open pages find each other's keys there too, so
// each holds a Web Lock on its own, which the browser frees however the page ends.
import { type StorageName, useList } from "./stored-list.ts";

const LIST = "rollroom seats";

type Entry = [name: string, key: string];

/** Adds the key to a storage's list, where it keeps its place, or takes it out. */
export function storeKey(storage: StorageName, name: string, key: string, kept: boolean): void {
  useList<Entry>(storage, LIST, (list) => {
    // By both, since a player has one key in a room and in its rematch.
    const others = list.filter((entry) => entry[0] !== name || entry[1] !== key);
    return kept ? (others.length < list.length ? list : [...list, [name, key]]) : others;
  });
}

/** Resolves to the function that frees the lock, or to undefined if an open page has the key. */
export const lockKey = (name: string, key: string): Promise<(() => void) | undefined> =>
  new Promise<(() => void) | undefined>((resolve, reject) => {
    navigator.locks
      .request(`${name} ${key}`, { ifAvailable: true }, (lock) =>
        lock ? new Promise<void>((unlock) => resolve(unlock)) : resolve(undefined),
      )
      .catch(reject);
    // Pages outside HTTPS and localhost have no locks. They store a key only as they go.
  }).catch(() => () => {});

/** The keys that earlier pages left for this room: this tab's, and with `anyTab` those of others. */
export function storedKeys(name: string, anyTab: boolean): string[] {
  const listIn = (storage: StorageName): Entry[] => useList(storage, LIST);
  return [...listIn("sessionStorage"), ...(anyTab ? listIn("localStorage") : [])]
    .filter((entry) => entry[0] === name)
    .map((entry) => entry[1]);
}
