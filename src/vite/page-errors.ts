// Shows a page's mistakes in Vite's overlay. By itself, Vite shows only what does not compile, and
// only to the pages whose sockets happen to be open at that moment.
import { readFile } from "node:fs/promises";
import { SourceMap, type SourceMapPayload } from "node:module";
import type { Connect, DevEnvironment, Plugin } from "vite";
import { type Fault, faultOf } from "./fault.ts";
import { PAGE_ERROR } from "./page/report-errors.ts";

const SCRIPT_PATH = "/@rollroom/page";
/** The build bundles page/main.ts into this. */
const SCRIPT_FILE = new URL("page.js", import.meta.url);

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

/** `onThrow` hears what any page has thrown. */
export function pageErrors(onThrow: (fault: Fault) => void): Plugin {
  /** Since the last load of a page, which asks for every module again. */
  let compileFault: Fault | undefined;

  const remember: Connect.ErrorHandleFunction = (thrown, _request, _response, next) => {
    if (Object(thrown).plugin) compileFault = faultOf(thrown);
    next(thrown);
  };

  return {
    name: "rollroom:page-errors",
    resolveId: (id) => (id === SCRIPT_PATH ? id : undefined),
    load: (id) => (id === SCRIPT_PATH ? readFile(SCRIPT_FILE, "utf8") : undefined),
    transformIndexHtml: {
      order: "pre",
      handler() {
        compileFault = undefined;
        return [{ tag: "script", attrs: { type: "module", src: SCRIPT_PATH } }];
      },
    },
    configureServer({ environments: { client: environment }, middlewares, ws }) {
      ws.on("vite:client:connect", (_, page) => {
        if (compileFault) page.send({ type: "error", err: compileFault });
      });
      environment.hot.on(PAGE_ERROR, (report, page) => {
        const { message, stack } = Object(report);
        const error = Object.assign(new Error(message), {
          stack: inSources(`${stack}`, environment),
        });
        const fault = faultOf(error);
        onThrow(fault);
        page.send({ type: "error", err: fault });
      });
      return () => void middlewares.use(remember);
    },
    // Vite updates no module that has never compiled, so a page would go on showing a mended mistake.
    hotUpdate({ modules, server }) {
      if (compileFault && modules.length && this.environment.name === "client") {
        server.ws.send({ type: "full-reload" });
      }
    },
  };
}
