import type { ViteHotContext } from "vite/types/hot.js";

export const PAGE_ERROR = "rollroom:page-error";

/** A loop may throw on every frame, so each place is reported once, and none covers another. */
export function reportErrors(hot: ViteHotContext): void {
  const reported = new Set<string>();
  let isOnItsWay = false;
  hot.on("vite:error", () => {
    isOnItsWay = false;
  });
  function report(thrown: Error | undefined, place = ""): void {
    const message = String(thrown?.message ?? thrown);
    const stack = `${Object(thrown?.cause).stack ?? thrown?.stack ?? ""}`;
    const key = stack || message;
    if (reported.has(key) || isOnItsWay || document.querySelector("vite-error-overlay")) return;
    reported.add(key);
    isOnItsWay = true;
    // The import of a name that is not exported has no place in its stack.
    hot.send(PAGE_ERROR, { message, stack: stack.includes("://") ? stack : `${stack}\n${place}` });
  }
  addEventListener("error", ({ error, filename, lineno, colno }) => {
    if (error) report(error, `    at ${filename}:${lineno}:${colno}`);
  });
  addEventListener("unhandledrejection", ({ reason }) => report(reason));
}
