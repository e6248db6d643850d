import { expect, test } from "vitest";
import { serve } from "../../src/hosts/node.ts";
import { game, join, nodeHasSqlite, nodeWithSqlite } from "../support/hosts.ts";
import { surviving } from "./conformance.ts";
import { keepingEvents, keepingSecrets, outside } from "./outside.ts";
import { serving, storing } from "./process.ts";

serving("node");
outside("node");
keepingSecrets("node", "bun");

if (nodeWithSqlite) {
  surviving("node");
  storing("node");
  keepingEvents("node");
}

if (!nodeHasSqlite) {
  test("a server on a Node without node:sqlite names the version needed", async () => {
    await expect(serve(game, { port: 0 })).rejects.toThrow(/came with Node 22.13.*dataDir: false/);
  });
}

test("a server refuses bad options and a taken port, and lets go of everything on close", async () => {
  const handlers = process.listenerCount("SIGTERM");
  const server = await serve(game, { dataDir: false, port: 0, log() {} });
  const room = await join(server.url, "close");
  await expect(
    serve(game, { dataDir: false, port: Number(new URL(server.url).port) }),
  ).rejects.toThrow(/Could not listen/);
  await expect(serve(game, { dataDir: false, autocreate: false })).rejects.toThrow(
    /no field "autocreate"/,
  );
  await expect(serve(game, { dataDir: false, origins: ["example.com"] })).rejects.toThrow(
    /origins must be .* with a scheme/,
  );
  await expect(serve(game, { dataDir: false, port: 0, publicDir: "nowhere" })).rejects.toThrow(
    /publicDir must be a folder/,
  );
  await expect(
    serve(game, { dataDir: false, port: 0, mount: async (routes) => routes }),
  ).rejects.toThrow(/mount must return an app/);
  await server.close();
  expect(room.status).toBe("reconnecting");
  expect(process.listenerCount("SIGTERM")).toBe(handlers);
  await expect(fetch(`${server.url}/health`)).rejects.toThrow();
});
