// Shows what a page throws in Vite's overlay, which by itself shows only what does not compile.
import { SourceMap, type SourceMapPayload } from "node:module";
import type { DevEnvironment, Plugin } from "vite";
import { faultOf } from "./fault.ts";

const SCRIPT_PATH = "/@rollroom/page-errors";
const EVENT = "rollroom:page-error";

/** A loop may throw on every frame, so each place is reported once, and none covers another. */
const SCRIPT = `
const reported = new Set();
let isOnItsWay = false;
import.meta.hot.on("vite:error", () => (isOnItsWay = false));
function report(thrown) {
  const message = String(thrown?.message ?? thrown);
  const stack = String(thrown?.cause?.stack ?? thrown?.stack ?? "");
  const key = stack || message;
  if (reported.has(key) || isOnItsWay || document.querySelector("vite-error-overlay")) return;
  reported.add(key);
  isOnItsWay = true;
  import.meta.hot.send("${EVENT}", { message, stack });
}
addEventListener("error", ({ error }) => error && report(error));
addEventListener("unhandledrejection", ({ reason }) => report(reason));
`;

const SERVED_PLACE = /https?:\/\/[^/\s]+(\/[^\s?:]*)[^\s:]*:(\d+):(\d+)/g;

/** A browser's stack names compiled code by its URL. This names the files that the user wrote. */
function inSources(stack: string, { moduleGraph, config }: DevEnvironment): string {
  return stack.replace(SERVED_PLACE, (place, path, line, column) => {
    const url = decodeURI(path).replace(config.base, "/");
    const { file, transformResult } = moduleGraph.urlToModuleMap.get(url) ?? {};
    if (!file) return place;
    const map = transformResult?.map;
    const origin =
      map?.mappings && new SourceMap(map as unknown as SourceMapPayload).findOrigin(+line, +column);
    return origin && "lineNumber" in origin
      ? `${file}:${origin.lineNumber}:${origin.columnNumber}`
      : `${file}:${line}:${column}`;
  });
}

export function pageErrors(): Plugin {
  return {
    name: "rollroom:page-errors",
    resolveId: (id) => (id === SCRIPT_PATH ? id : undefined),
    load: (id) => (id === SCRIPT_PATH ? SCRIPT : undefined),
    transformIndexHtml: {
      order: "pre",
      handler: () => [{ tag: "script", attrs: { type: "module", src: SCRIPT_PATH } }],
    },
    configureServer({ environments: { client: environment } }) {
      environment.hot.on(EVENT, (report, page) => {
        const { message, stack } = Object(report);
        const error = Object.assign(new Error(message), {
          stack: inSources(`${stack}`, environment),
        });
        page.send({ type: "error", err: faultOf(error) });
      });
    },
  };
}
