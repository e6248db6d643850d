// What a save of the game or its server does. The code is tried first. If it passes, the server
// restarts and then the pages reload; if not, they show the fault and the last good code runs on.
import type { Plugin, RunnableDevEnvironment, ViteDevServer } from "vite";
import type { DevHost } from "./dev-host.ts";
import { type Fault, faultOf } from "./fault.ts";
import { loopLimit } from "./loop-limit.ts";
import { pageErrors } from "./page-errors.ts";
import { CHECK_ENVIRONMENT, type Entries, SaveCheck } from "./save-check.ts";

export function saves(entries: Entries, devHost: DevHost, maxLoopMs: number): Plugin[] {
  const check = new SaveCheck();
  /** The last sources that passed. Pages and the worker get these, and not what is on disk. */
  let served = new Map<string, string>();
  let fault: Fault | undefined;
  /** The last that a page threw in the game's own files, since they were saved. */
  let thrownInGame: Fault | undefined;
  let stuck: Fault | undefined;
  let turn = Promise.resolve();
  let vite: ViteDevServer;

  function show(found: Fault): void {
    fault = found;
    const { message, frame, stack } = found;
    vite.config.logger.error([message, frame, stack].filter(Boolean).join("\n"), {
      timestamp: true,
    });
    // With no page open, Vite would keep this for the next one, though it may be mended by then.
    if (vite.ws.clients.size) vite.ws.send({ type: "error", err: found });
  }

  /** A page that predicted the same loop has stopped it, and knows its line. */
  function showStuck(found: Fault | undefined): void {
    if (found) {
      stuck = { ...thrownInGame, ...found };
      show(stuck);
    }
    if (found || fault !== stuck) return;
    fault = undefined;
    // An update of nothing closes the overlay.
    vite.ws.send({ type: "update", updates: [] });
  }

  function serve(sources: Map<string, string>): void {
    const changed = [...sources.keys()].filter((id) => served.get(id) !== sources.get(id));
    served = sources;
    for (const { moduleGraph } of Object.values(vite.environments)) {
      for (const id of changed) moduleGraph.onFileChange(id);
    }
  }

  async function tryAndServe(): Promise<void> {
    try {
      await check.run(vite.environments[CHECK_ENVIRONMENT] as RunnableDevEnvironment, entries);
    } catch (thrown) {
      devHost.skipStart?.();
      return show(faultOf(thrown));
    }
    const before = served;
    thrownInGame = undefined;
    serve(check.sources);
    fault = await devHost.restart();
    if (!fault) return;
    serve(before);
    show(fault);
  }

  function update(): Promise<void> {
    turn = turn.then(tryAndServe).catch((thrown) => show(faultOf(thrown)));
    return turn;
  }

  const plugin: Plugin = {
    name: "rollroom:saves",
    config: () => ({
      environments: { [CHECK_ENVIRONMENT]: { resolve: { external: ["rollroom"] } } },
      // Without this the watcher drops a write that follows another within 50 ms, as a formatter's may.
      server: { watch: { awaitWriteFinish: { stabilityThreshold: 20, pollInterval: 10 } } },
    }),
    configureServer(server) {
      vite = server;
      devHost.onFault = show;
      devHost.onStuck = showStuck;
      server.httpServer?.once("listening", () => void update());
      server.ws.on("vite:client:connect", (_, client) => {
        if (fault) client.send({ type: "error", err: fault });
      });
    },
    load: {
      order: "pre",
      handler(id) {
        return this.environment.name === CHECK_ENVIRONMENT ? check.load(id) : served.get(id);
      },
    },
    // Vite calls this for each environment, the page's first, and also before `configureServer`.
    async hotUpdate({ type, file, read, server }) {
      const isPage = this.environment.name === "client";
      // A new file may be the one that an import has been missing.
      if (served.has(file) || check.sources.has(file) || (fault && type === "create")) {
        if (!isPage) return [];
        // This waits for an editor that empties a file before it writes it.
        if (type !== "delete") await read();
        await update();
        if (!fault) server.ws.send({ type: "full-reload" });
        return [];
      }
      if (isPage && file.startsWith(`${server.config.publicDir || "\0"}/`)) {
        server.ws.send({ type: "full-reload" });
      }
      return undefined;
    },
  };
  return [
    plugin,
    loopLimit(maxLoopMs, (id) => served.has(id) || check.sources.has(id)),
    pageErrors((found) => {
      if (served.has(found.loc?.file ?? "")) thrownInGame = found;
    }),
  ];
}
