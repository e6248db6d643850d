/** How many entries a list holds. The oldest give way. */
const MAX_ENTRIES = 32;

export type StorageName = "sessionStorage" | "localStorage";

/**
 * Reads a list that a page keeps, and with `change` writes it anew. Storage may be missing, full or
 * forbidden, and no match depends on it.
 */
export function useList<Entry extends unknown[]>(
  storage: StorageName,
  name: string,
  change?: (list: Entry[]) => Entry[],
): Entry[] {
  try {
    const items = window[storage];
    const list: Entry[] = [];
    for (const [...entry] of JSON.parse(items[name] ?? "[]")) list.push(entry);
    if (change) items[name] = JSON.stringify(change(list).slice(-MAX_ENTRIES));
    return list;
  } catch {
    return [];
  }
}
