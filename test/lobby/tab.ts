import { onTestFinished, vi } from "vitest";

/** Gives the page a tab, and returns what the lobby stores there. Every seat's key is free, as after a reload. */
export function inTab() {
  const stored = new Map();
  const sessionStorage = {
    getItem: (name) => stored.get(name) ?? null,
    setItem: (name, value) => stored.set(name, value),
    removeItem: (name) => stored.delete(name),
  };
  vi.stubGlobal("window", { sessionStorage });
  vi.stubGlobal("document", { hidden: false });
  vi.stubGlobal("addEventListener", () => {});
  vi.stubGlobal("navigator", { locks: { request: async (_, __, use) => use({}) } });
  onTestFinished(() => void vi.unstubAllGlobals());
  return stored;
}
