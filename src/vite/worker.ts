// The rooms under Cloudflare's Vite plugin, which loads changed code at the worker's next request.
import process from "node:process";
import type { Connect, ViteDevServer } from "vite";
import { messageOf } from "../base/error.ts";
import type { DevHost } from "./dev-host.ts";
import type { Fault } from "./fault.ts";

const PROBE_PATH = "/health?rollroom-probe";

export function cloudflareWorker(): DevHost {
  let vite: ViteDevServer;
  let fault: Fault | undefined;

  // Cloudflare's plugin leaves a rejection unhandled if a socket meets a worker that does not
  // load, and that would end Vite.
  const logRejection = (thrown: unknown): void => vite.config.logger.error(messageOf(thrown));

  const catchProbe: Connect.ErrorHandleFunction = (thrown, request, response, next) => {
    if (request.originalUrl !== PROBE_PATH) return next(thrown);
    // The stack does not get out of the worker's runner, so this cannot name a line.
    fault = { message: `The worker threw as it started: ${messageOf(thrown)}`, stack: "" };
    response.end();
  };

  return {
    plugin: {
      name: "rollroom:worker",
      // Vite looks for index.html in the worker too. Cloudflare's plugin would then take it for a
      // module of the worker's, and answer each save of it by killing the rooms.
      resolveId: {
        order: "pre",
        handler(id, _importer, { isEntry }) {
          const isStray = isEntry && id === "index.html" && this.environment.name !== "client";
          return isStray ? { id, external: true } : undefined;
        },
      },
      configureServer: {
        order: "post",
        handler(server) {
          vite = server;
          process.on("unhandledRejection", logRejection);
          server.httpServer?.once("close", () => process.off("unhandledRejection", logRejection));
          return () => void server.middlewares.use(catchProbe);
        },
      },
    },
    async restart() {
      fault = undefined;
      const { port, address, family } = Object(vite.httpServer?.address());
      const host = family === "IPv6" ? `[${address}]` : address;
      // If the probe cannot be sent, as over https, the page's own request finds any fault.
      await fetch(`http://${host}:${port}${PROBE_PATH}`).then(
        (response) => response.arrayBuffer(),
        () => {},
      );
      return fault;
    },
  };
}
