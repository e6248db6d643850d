// What the page remembers between visits. Storage may be forbidden, and the game works without it.

type Setting = "name" | "muted" | "reloadedAt";
/** Each tab may be another player, so it has its own settings. A new tab starts with the last ones. */
type Scope = "sessionStorage" | "localStorage";

function read(scope: Scope, setting: Setting): string | null {
  try {
    return window[scope].getItem(`arena ${setting}`);
  } catch {
    return null;
  }
}

export const recallInTab = (setting: Setting): string | null => read("sessionStorage", setting);

export const recall = (setting: Setting): string =>
  recallInTab(setting) ?? read("localStorage", setting) ?? "";

/** Returns whether it was stored. */
export function remember(setting: Setting, value: string): boolean {
  try {
    for (const storage of [sessionStorage, localStorage])
      storage.setItem(`arena ${setting}`, value);
    return true;
  } catch {
    return false;
  }
}
