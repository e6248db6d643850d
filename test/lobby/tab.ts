import { onTestFinished, vi } from "vitest";

function storage() {
  const items = {};
  return Object.setPrototypeOf(items, {
    getItem: (name) => items[name] ?? null,
    setItem: (name, value) => void Object.assign(items, { [name]: value }),
    removeItem: (name) => delete items[name],
  });
}

/**
 * Gives the page a tab. Every seat's key is free, as after a reload, unless `locks` holds it.
 * `newTab` keeps only what a browser's tabs share.
 */
export function inTab() {
  const window = { sessionStorage: storage(), localStorage: storage() };
  const locks = new Set();
  const request = async (name, _, use) => use(locks.has(name.split(" ").at(-1)) ? null : {});
  vi.stubGlobal("window", window);
  vi.stubGlobal("document", { hidden: false });
  vi.stubGlobal("addEventListener", () => {});
  vi.stubGlobal("navigator", { locks: { request } });
  onTestFinished(() => void vi.unstubAllGlobals());
  return { locks, newTab: () => void Object.assign(window, { sessionStorage: storage() }) };
}
