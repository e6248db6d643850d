import { Hono } from "hono";
import { basicAuth } from "hono/basic-auth";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../src/hosts/node.ts";
import { createRoom, rematch } from "../../src/page/lobby/index.ts";
import { game, join } from "../support/hosts.ts";

test("middleware that keeps strangers from making rooms also stops codes and rematches", async () => {
  const refuse = (c) => c.json({ error: { code: "unauthorized", message: "Backend only." } }, 403);
  const mount = (routes) =>
    new Hono().post("/rooms", refuse).post("/rooms/*", refuse).route("/", routes);
  const server = await serve(game, { dataDir: false, port: 0, log() {}, mount });
  onTestFinished(() => server.close());
  const room = await join(server.url, "friday");
  await expect(createRoom({ url: server.url })).rejects.toThrow("Backend only.");
  await expect(rematch(room)).rejects.toThrow("Backend only.");
});

test("middleware that refuses by throwing, as Hono's own does, keeps its answer and is no failure", async () => {
  const logged = [];
  const server = await serve(game, {
    dataDir: false,
    port: 0,
    log: ({ level, event }) => void (level === "error" && logged.push(event)),
    mount: (routes) => routes.use("/health", basicAuth({ username: "ada", password: "secret" })),
  });
  onTestFinished(() => server.close());
  const { status, headers } = await fetch(`${server.url}/health`);
  expect([status, logged]).toEqual([401, []]);
  expect(headers.get("www-authenticate")).toMatch(/^Basic/);
});
