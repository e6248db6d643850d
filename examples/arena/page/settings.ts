// What the page remembers between visits. Storage may be forbidden, and the game works without it.

type Setting = "name" | "muted" | "reloadedAt";

export function recall(setting: Setting): string {
  try {
    return localStorage.getItem(`arena ${setting}`) ?? "";
  } catch {
    return "";
  }
}

/** Returns whether it was stored. */
export function remember(setting: Setting, value: string): boolean {
  try {
    localStorage.setItem(`arena ${setting}`, value);
    return true;
  } catch {
    return false;
  }
}
